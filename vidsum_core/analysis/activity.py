"""The activity track: where in the picture something changed since the sample before.

Brightness is compared in a grid of 64 by 64 cells, so something 4% of the picture wide fills two of
them, while the noise of single pixels averages out.
"""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from vidsum_core.media.measures import SAME_PLACE, correlation

SIDE = 32  # of the stored grid
# `changed` has a bit for each cell. Samples that show the same still picture have the same `view`.
# `places` counts the views so far that were unlike all before them, whatever the light and whoever stood in them.
ACTIVITY_FIELDS = np.dtype([("changed", "u1", (SIDE * SIDE // 8,)), ("view", "i4"), ("places", "i4")])

Cells = NDArray[np.float32]
# The change that counts, in levels of 255. Set on the fixed-camera clips and the tests' noisy rooms.
_LEAST_LEVELS, _USUAL_LEVELS, _MOST_LEVELS = 2.5, 14.0, 36.0
_SHARE_OF_DEVIATION = 0.6  # of the picture's brightness, so that it follows the picture into the dark
_OVER_NOISE = 6.0  # times the upper quartile of all cells' changes
_FAINTER = 1.6  # a neighbour must have changed too, and may have by this much less
# A slow mover shows against a picture this old, and a slow change of light does not yet.
_OLDEST_REFERENCE_SECONDS = 4.0
_MOST_VIEWS = 100


class ActivityMeter:
    def __init__(self) -> None:
        self._reference: tuple[float, Cells] | None = None
        self._views: deque[tuple[int, Cells]] = deque(maxlen=_MOST_VIEWS)
        self._view = self._places = self._count = 0
        self._is_new = True
        self._records = bytearray()

    def see(self, grey: NDArray[np.uint8], seconds: float) -> None:
        """`grey` is 128 by 128."""
        rows = grey[::2].astype(np.float32) + grey[1::2]
        cells = np.asarray((rows[:, ::2] + rows[:, 1::2]) / 4, np.float32)
        since, reference = self._reference or (seconds, cells)
        changed = _changed(cells, reference)
        if self._reference is None or changed.any() or seconds - since > _OLDEST_REFERENCE_SECONDS:
            self._reference = seconds, cells
        if changed.any():
            self._view, self._is_new = self._count, True
        elif self._is_new:
            self._recognise(cells)
        coarse = changed.reshape(SIDE, 2, SIDE, 2).any(axis=(1, 3))
        self._records += np.array((np.packbits(coarse), self._view, self._places), ACTIVITY_FIELDS).tobytes()
        self._count += 1

    def track(self) -> NDArray[np.void]:
        return np.frombuffer(self._records, ACTIVITY_FIELDS)

    def _recognise(self, cells: Cells) -> None:
        """The picture has come to rest. Is it one that was shown before?"""
        nearest = min(self._views, key=lambda view: np.abs(view[1] - cells).max(), default=None)
        if nearest and not _changed(cells, nearest[1]).any():
            self._view = nearest[0]
        else:
            self._places += all(correlation(cells, view) < SAME_PLACE for _, view in self._views)
            self._views.append((self._view, cells))
        self._is_new = False


def _changed(cells: Cells, reference: Cells) -> NDArray[np.bool_]:
    # Light and exposure scale and shift the whole picture.
    old, new = reference - reference.mean(), cells - cells.mean()
    gain = np.clip(new.std() / (old.std() + 1e-3), 0.85, 1.18)
    change = new - gain * old
    change = np.abs(change - np.median(change[::2, ::2]))
    noise = np.partition(change.ravel(), 3 * change.size // 4)[3 * change.size // 4]
    by_contrast = min(_SHARE_OF_DEVIATION * max(old.std(), new.std()), _USUAL_LEVELS)
    least = np.clip(max(by_contrast, _OVER_NOISE * noise), _LEAST_LEVELS, _MOST_LEVELS)
    # A codec's flaws are faint, or lie in single cells.
    over = np.pad(change > least / _FAINTER, 1)
    return np.asarray(
        (change > least) & (over[:-2, 1:-1] | over[2:, 1:-1] | over[1:-1, :-2] | over[1:-1, 2:])
    )
