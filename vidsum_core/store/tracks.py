"""The tracks that are kept as plain arrays. Raise a version when its method changes: only that track is made again."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Track:
    name: str
    version: int

    def __str__(self) -> str:
        return f"{self.name}-{self.version}"


SHOTS = Track("shots", 1)
SALIENCE = Track("salience", 1)
