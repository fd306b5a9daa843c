"""Files appear whole or not at all."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Hidden, and without the real suffix, so that no reader's glob takes one for a result.
UNFINISHED_PATTERN = ".vidsum-*.part"


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a path to write to, and rename it to `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_name(UNFINISHED_PATTERN.replace("*", secrets.token_hex(8)))
    try:
        yield unfinished
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def write_atomically(target: Path, content: str | bytes) -> None:
    with atomic_path(target) as unfinished:
        unfinished.write_bytes(content.encode() if isinstance(content, str) else content)
