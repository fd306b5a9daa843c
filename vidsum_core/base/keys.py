"""Short names for whatever shaped a result."""

import json

import xxhash


def key_of(*shaping: object) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(shaping, sort_keys=True, default=str).encode())
