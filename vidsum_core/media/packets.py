"""Packets on the player's clock: zero at the start, and steady where the file's timestamps jump."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import av
from av.packet import PacketSideData

from vidsum_core.base.heartbeat import beat
from vidsum_core.media.container import OpenVideo
from vidsum_core.media.keyframes import has_unit_lengths, starts_decoding

# Times closer than this name the same frame: Matroska keeps only milliseconds.
SAME_TIME_SECONDS = 0.001

_INDEXED = {"mov", "matroska"}
_ONLY_DECODE_TIMES = {"avi", "asf", "mpeg", "h264", "hevc", "m4v", "mpegvideo"}
# Broadcast formats: a leap ahead is a splice, not a pause. FFmpeg draws the line at ten seconds too.
_SPLICED = {"mpegts", "mpeg", "live_flv", "wtv"}
_PROGRESSIVE = (0, 1)  # FFmpeg's field orders "unknown" and "progressive"
_LEAP_SECONDS = 10.0
_STEP_BACK_SECONDS = 0.25
_MOST_WAITING_SOUND = 100


@dataclass(slots=True)
class Timed:
    packet: av.Packet[Any]
    seconds: float
    duration_seconds: float
    is_key: bool = False
    track: int = -1  # of sound: its stream's index

    @property
    def is_shown(self) -> bool:
        """False for what a trimmed file keeps only so that later frames can be decoded."""
        return not self.packet.is_discard and self.seconds > -SAME_TIME_SECONDS


@dataclass
class _SoundClock:
    """How far one sound track has come."""

    track: int
    tick_seconds: float
    waiting: deque[av.Packet[Any]] = field(default_factory=deque)
    stretch: int = 0
    expected_seconds: float | None = None
    stamp_by_bytes: int | None = None  # what the next timestamp is if they count bytes


class Packets:
    """Reads a file's picture, or its sound. The packets' own timestamps are corrected too, so frames inherit them."""

    def __init__(self, video: OpenVideo) -> None:
        self.video = video
        self.origin_seconds = (video.container.start_time or 0) / av.time_base
        self.can_seek = video.format in _INDEXED
        # Such a file does not say when a packet is shown; only the order of the decoded frames does.
        self.in_decode_order = video.format in _ONLY_DECODE_TIMES and video.picture.has_b_frames
        # An interlaced picture may span two packets, so no packet can be left out.
        context = video.picture.codec_context
        self.can_skip = context.codec.intra_only or (
            not self.in_decode_order and context.field_order in _PROGRESSIVE
        )
        self.has_lengths = video.codec in ("h264", "hevc") and has_unit_lengths(video.picture)
        self.tick_seconds = float(video.picture.time_base or 1)
        self.broke_off = False
        self.furthest_seconds = 0.0  # over all streams
        self._codec = video.codec
        self._frame_ticks = max(1, round(1 / float(video.frame_rate) / self.tick_seconds))
        self._leap_seconds = _LEAP_SECONDS if video.format in _SPLICED else float("inf")
        self._shifts_ticks = [0]  # one for each stretch between jumps
        self._previous_dts: int | None = None
        self._delay_ticks = 0
        self._end_ticks = 0
        self._headers: PacketSideData | None = None

    def seconds(self, pts: int) -> float:
        return pts * self.tick_seconds - self.origin_seconds

    def seek(self, seconds: float) -> None:
        ticks = int((seconds + self.origin_seconds) / self.tick_seconds)
        with suppress(av.FFmpegError):  # then reading goes on from where it was
            self.video.container.seek(ticks, stream=self.video.picture)

    def pictures(self) -> Iterator[Timed]:
        for packet in self._all():
            if packet.stream_index == self.video.picture.index:
                if packet.is_keyframe:
                    self._repeat_headers(packet)
                yield self._timed_picture(packet)

    def sounds(self, tracks: Sequence[av.AudioStream]) -> Iterator[Timed]:
        clocks = {track.index: _SoundClock(track.index, float(track.time_base or 1)) for track in tracks}
        for packet in self._all():
            if clock := clocks.get(packet.stream_index):
                clock.waiting.append(packet)
                yield from self._timed_sounds(clock)
            elif packet.stream_index == self.video.picture.index and not self.can_seek:
                self._timed_picture(packet)
        for clock in clocks.values():
            yield from self._timed_sounds(clock)

    def _timed_sounds(self, clock: _SoundClock) -> Iterator[Timed]:
        """After a jump the sound takes the picture's correction, so the two stay together."""
        while clock.waiting:
            packet, expected = clock.waiting[0], clock.expected_seconds
            if packet.pts is None or packet.pts == clock.stamp_by_bytes:
                seconds = expected or 0.0
            else:
                seconds = packet.pts * clock.tick_seconds - self.origin_seconds
            step = 0.0 if expected is None else seconds - expected
            if not self.can_seek and (self._is_jump(step) or expected is None):
                latest = len(self._shifts_ticks) - 1
                pause = step >= 0 and self._near_picture(seconds)
                if clock.stretch == latest and expected is not None and not pause:
                    if len(clock.waiting) < _MOST_WAITING_SOUND:
                        return
                    # The picture has not jumped, so this is a fault of the sound alone.
                    if not self._near_picture(seconds):
                        clock.waiting.popleft()
                        continue
                clock.stretch = latest
            duration = (packet.duration or 0) * clock.tick_seconds
            clock.expected_seconds = seconds + duration
            if self.video.format == "avi" and packet.pts is not None:  # as FFmpeg reads G.722 and G.726
                clock.stamp_by_bytes = packet.pts + packet.size
            shift_seconds = self._shifts_ticks[clock.stretch] * self.tick_seconds
            yield Timed(clock.waiting.popleft(), seconds + shift_seconds, duration, track=clock.track)

    def _all(self) -> Iterator[av.Packet[Any]]:
        ticks = [float(stream.time_base or 0) for stream in self.video.container.streams]
        try:
            for packet in self.video.container.demux():
                if packet.size:
                    if packet.pts is not None:
                        end = (packet.pts + (packet.duration or 0)) * ticks[packet.stream_index]
                        self.furthest_seconds = max(self.furthest_seconds, end - self.origin_seconds)
                    beat()
                    yield packet
        except av.FFmpegError:
            self.broke_off = True

    def _repeat_headers(self, keyframe: av.Packet[Any]) -> None:
        """A file announces a change of its encoding once, and decoding may start at any later keyframe."""
        if keyframe.has_sidedata("new_extradata"):
            self._headers = keyframe.get_sidedata("new_extradata")
        elif self._headers:
            keyframe.set_sidedata(self._headers)

    def _timed_picture(self, packet: av.Packet[Any]) -> Timed:
        duration = packet.duration or self._frame_ticks
        pts, dts = packet.pts, packet.dts
        if not self.can_seek:
            if self._previous_dts is None:
                self._delay_ticks = (
                    0 if pts is None or dts is None or self.video.format == "avi" else pts - dts
                )
                dts = (pts or 0) if dts is None else dts
            elif dts is None:
                dts = self._previous_dts + duration
            if (
                pts is None or self.in_decode_order or self.video.format == "avi"
            ):  # there it is FFmpeg's guess
                pts = dts + self._delay_ticks
            if self._previous_dts is not None and self._is_jump(
                (dts - self._previous_dts) * self.tick_seconds
            ):
                self._shifts_ticks.append(self._end_ticks - pts)
            self._previous_dts = dts
            pts, packet.dts = pts + self._shifts_ticks[-1], dts + self._shifts_ticks[-1]
        elif pts is None:
            pts = self._end_ticks
        packet.pts = pts
        self._end_ticks = max(self._end_ticks, pts + duration)
        self.furthest_seconds = max(self.furthest_seconds, self.seconds(pts + duration))
        return Timed(
            packet, self.seconds(pts), duration * self.tick_seconds, starts_decoding(packet, self._codec)
        )

    def _is_jump(self, step_seconds: float) -> bool:
        return not -_STEP_BACK_SECONDS < step_seconds <= self._leap_seconds

    def _near_picture(self, sound_seconds: float) -> bool:
        picture_seconds = self.seconds(self._end_ticks - self._shifts_ticks[-1])
        return abs(sound_seconds - picture_seconds) < _LEAP_SECONDS
