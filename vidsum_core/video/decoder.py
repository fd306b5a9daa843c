"""The interface of the decoders."""

from collections.abc import Generator
from typing import Protocol

from vidsum_core.video.viewer import Glimpse


class Decoder(Protocol):
    @property
    def damaged_at_seconds(self) -> float | None: ...

    def glimpses(self) -> Generator[Glimpse]:
        """Of each picture that had to be decoded, in the order shown."""
        ...
