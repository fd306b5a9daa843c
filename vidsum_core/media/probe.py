"""Reading a file's header and its first picture."""

import av

from vidsum_core.base.errors import UnreadableVideoError
from vidsum_core.media.codec import Codec, Picture
from vidsum_core.media.container import OpenVideo, check_duration, open_video
from vidsum_core.media.info import VideoInfo
from vidsum_core.media.packets import SAME_TIME_SECONDS, Packets
from vidsum_core.media.source import SourceFile
from vidsum_core.media.upright import Orientation, PixelAspect

# Elsewhere FFmpeg estimates the duration from the file's size or its last timestamp.
_DECLARES_DURATION = {"mov", "matroska", "flv", "asf", "mxf"}


def probe(source: SourceFile) -> VideoInfo:
    with open_video(source) as video:
        declared = _declared_seconds(video)
        check_duration(declared or 0)
        first = _first_picture(video)
        turn = Orientation.of(first.frame)
        width, height = turn.shown_size(first.frame, PixelAspect(video.picture)())
        tags = [
            video.picture.metadata,
            video.container.metadata,
            *(s.metadata for s in video.container.streams),
        ]
        return VideoInfo(
            width=width,
            height=height,
            frame_rate=video.frame_rate,
            declared_seconds=declared,
            start_timecode=next(
                (value for each in tags for name, value in each.items() if name.lower() == "timecode"), None
            ),
            first_frame_seconds=round(max(first.seconds, 0), 6),
            has_sound=video.sound is not None,
            is_mirrored=turn.is_mirrored,
        )


def _declared_seconds(video: OpenVideo) -> float | None:
    if video.format == "avi" and 0 < video.picture.frames < 2**30:  # a streamed AVI holds a placeholder
        return video.picture.frames * float(video.picture.time_base or 0)
    if video.format in _DECLARES_DURATION and video.container.duration:
        seconds = video.container.duration / av.time_base
        start = max(0, video.container.start_time or 0) / av.time_base
        # Matroska, FLV and ASF may give the time of the end instead.
        return seconds - start if video.format != "mov" and seconds > start else seconds
    return None


def _first_picture(video: OpenVideo) -> Picture:
    packets = Packets(video)
    codec = Codec(packets, threads=1)
    for timed in packets.pictures():
        for picture in codec.decode(timed):
            if picture.seconds > -SAME_TIME_SECONDS:
                return picture
    for picture in codec.restart():
        return picture
    raise UnreadableVideoError("no picture in the file can be decoded")
