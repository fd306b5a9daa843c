"""The interface of the decoders."""

from collections.abc import Iterator
from typing import Protocol

from vidsum_core.video.codec import Picture


class Decoder(Protocol):
    damaged_at_seconds: float | None

    def pictures(self) -> Iterator[tuple[Picture, bool]]:
        """In time order, each picture that had to be decoded, and whether the plan samples it."""
        ...
