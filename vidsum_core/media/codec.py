"""Packets in, frames with their true times out."""

from collections import deque
from dataclasses import dataclass

import av
from av.codec.context import ThreadType

from vidsum_core.media.colour import settle_matrix
from vidsum_core.media.container import check_size
from vidsum_core.media.packets import Packets, Timed

_SKIPS_EXACTLY = {"h264", "hevc", "mpeg2video", "mpeg4"}


@dataclass(slots=True)
class Picture:
    frame: av.VideoFrame
    seconds: float


class Codec:
    def __init__(self, packets: Packets, threads: int) -> None:
        self._packets = packets
        self._context = packets.video.picture.codec_context
        self._context.thread_count = threads
        # Frame threads delay the output by an unknown count, which hides the times of unlabelled frames.
        # And they cannot share out the work on a lone intra-coded sample.
        by_slices = packets.in_decode_order or self._context.codec.intra_only
        self._context.thread_type = ThreadType.SLICE if by_slices else ThreadType.AUTO
        self._skips_unreferenced = packets.can_skip and packets.video.codec in _SKIPS_EXACTLY
        self._recent_seconds: deque[float] = deque(maxlen=32)
        self._first_key_seconds: float | None = None
        self.damaged_at_seconds: float | None = None

    def decode(self, timed: Timed, wanted: bool = True) -> list[Picture]:
        """Feed one packet. One that is not wanted is decoded only if other frames depend on it."""
        if self._first_key_seconds is None:
            self._first_key_seconds = timed.seconds if timed.packet.is_keyframe else None
        elif timed.seconds < self._first_key_seconds:
            return []  # an open group's leading frames lean on pictures that this decoder never saw
        if self._skips_unreferenced:
            self._context.skip_frame = "DEFAULT" if wanted else "NONREF"
        self._recent_seconds.append(timed.seconds)
        if timed.packet.is_corrupt:
            self._note_damage()
        return self._pictures(timed)

    def restart(self) -> list[Picture]:
        """Give up the frames still held, and get ready for any keyframe."""
        if not self._recent_seconds:
            return []
        pictures = self._pictures(None)
        self._context.flush_buffers()
        self._recent_seconds.clear()
        self._first_key_seconds = None
        return pictures

    def _pictures(self, timed: Timed | None) -> list[Picture]:
        try:
            frames = self._context.decode(timed.packet if timed else None)
        except av.FFmpegError as error:
            if isinstance(error, MemoryError):
                raise
            self._note_damage()
            return []
        pictures = []
        for index, frame in enumerate(frames):
            check_size(frame.width, frame.height)
            if self._packets.in_decode_order or frame.pts is None:
                behind = len(frames) - index + (self._context.reorder_depth if timed else 0)
                seconds = self._recent_seconds[-min(behind, len(self._recent_seconds))]
            else:
                seconds = self._packets.seconds(frame.pts)
            if not frame.is_corrupt:
                settle_matrix(frame)
                pictures.append(Picture(frame, seconds))
            elif seconds >= (self._first_key_seconds or 0):  # frames from before it may come out late
                self._note_damage()
        return pictures

    def _note_damage(self) -> None:
        # A recording that was joined between keyframes starts with errors, and is sound all the same.
        if self.damaged_at_seconds is None and self._first_key_seconds is not None:
            self.damaged_at_seconds = max(0.0, self._recent_seconds[-1])
