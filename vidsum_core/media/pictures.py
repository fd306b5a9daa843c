"""The frames of chosen parts, read in time order without decoding what lies between them."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from vidsum_core.media.codec import Codec, Picture
from vidsum_core.media.info import KEY, FrameTable
from vidsum_core.media.packets import SAME_TIME_SECONDS, Packets, Timed

SEEK_BEYOND_SECONDS = 3.0
# A frame shortly before a part may be needed by one inside it, even if it is marked as unreferenced.
_RUN_UP_SECONDS = 0.3


class PacketCursor:
    """Goes forward through the picture's packets. A file without an index is read through, undecoded."""

    def __init__(self, packets: Packets) -> None:
        self._packets = packets
        self._stream = packets.pictures()
        self._next: Timed | None = None
        self.position_seconds = float("-inf")

    def jump_to(self, key_seconds: float) -> None:
        if self._packets.can_seek and key_seconds - max(self.position_seconds, 0) > SEEK_BEYOND_SECONDS:
            self._seek(key_seconds)
        while (timed := self.peek()) and not (
            timed.packet.is_keyframe and timed.seconds > key_seconds - SAME_TIME_SECONDS
        ):
            self.take()

    def peek(self) -> Timed | None:
        self._next = self._next or next(self._stream, None)
        return self._next

    def take(self) -> Timed | None:
        timed, self._next = self.peek(), None
        self.position_seconds = max(self.position_seconds, timed.seconds if timed else float("inf"))
        return timed

    def _seek(self, key_seconds: float) -> None:
        # Some indexes go by decode time, and land late.
        for target in (key_seconds + SAME_TIME_SECONDS, key_seconds - 1, key_seconds - 20, 0):
            self._packets.seek(max(target, 0))
            self._stream, self._next = self._packets.pictures(), None
            if (landed := self.peek()) and landed.seconds < key_seconds + SAME_TIME_SECONDS:
                return


class PictureReader:
    def __init__(self, packets: Packets, frames: FrameTable, threads: int) -> None:
        self._cursor, self._codec = PacketCursor(packets), Codec(packets, threads)
        self._keys_seconds = frames.times_with(KEY)
        # Without presentation times, frames after a keyframe may still lean on the group before it.
        self._keys_back = 2 if packets.in_decode_order else 1
        self._ready: deque[Picture] = deque()
        self._latest: Picture | None = None

    def between(self, start_seconds: float, end_seconds: float) -> Iterator[Picture]:
        key = np.searchsorted(self._keys_seconds, start_seconds + SAME_TIME_SECONDS) - self._keys_back
        if key >= 0 and self._keys_seconds[key] > self._cursor.position_seconds:
            self._codec.restart()
            self._ready.clear()
            self._cursor.jump_to(self._keys_seconds[key])
        if self._latest and self._latest.seconds > start_seconds - SAME_TIME_SECONDS:
            yield self._latest  # held across two parts
        while self._fill(start_seconds) and self._ready[0].seconds < end_seconds - SAME_TIME_SECONDS:
            picture = self._latest = self._ready.popleft()
            if picture.seconds > start_seconds - SAME_TIME_SECONDS:
                yield picture

    def _fill(self, start_seconds: float) -> bool:
        while not self._ready:
            timed = self._cursor.take()
            if timed is None:
                self._ready.extend(self._codec.restart())
                break
            self._ready.extend(
                self._codec.decode(timed, wanted=timed.seconds > start_seconds - _RUN_UP_SECONDS)
            )
        return bool(self._ready)
