"""Small pictures kept during analysis, so that a storyboard needs no decoding."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Still:
    time_seconds: float
    jpeg: bytes  # upright and undistorted
