"""Reading a file's header and its first picture."""

import re
import threading

import av
import av.logging

from vidsum_core.base.errors import UnreadableVideoError
from vidsum_core.media.codec import Codec, Picture
from vidsum_core.media.colour import HDR_TRANSFERS
from vidsum_core.media.container import OpenVideo, check_duration, open_video
from vidsum_core.media.info import NO_CROP, READER, Crop, VideoInfo
from vidsum_core.media.packets import SAME_TIME_SECONDS, Packets
from vidsum_core.media.source import SourceFile
from vidsum_core.media.upright import Orientation, PixelAspect

# Elsewhere FFmpeg estimates the duration from the file's size or its last timestamp.
_DECLARES_DURATION = {"mov", "matroska", "flv", "asf", "mxf"}
_PROFILES_THAT_PLAY = {"Constrained Baseline", "Baseline", "Main", "High"}
_CROP_LINE = re.compile(r"^ +Frame cropping: (\d+)/(\d+)/(\d+)/(\d+)$", re.MULTILINE | re.IGNORECASE)
_LOG_LEVEL_LOCK = threading.Lock()


def probe(source: SourceFile) -> VideoInfo:
    return probe_for_copying(source)[0]


def probe_for_copying(source: SourceFile) -> tuple[VideoInfo, bool]:
    """And whether its picture, as it begins, is already what summary.mp4 promises."""
    with open_video(source) as video:
        declared = _declared_seconds(video)
        check_duration(declared or 0)
        first = first_picture(video)
        turn = Orientation.of(first.frame)
        crop = crop_of(video)
        width, height = turn.shown_size(first.frame, PixelAspect(video.picture)(), crop)
        tags = [
            video.picture.metadata,
            video.container.metadata,
            *(s.metadata for s in video.container.streams),
        ]
        info = VideoInfo(
            width=width,
            height=height,
            frame_rate=video.frame_rate,
            declared_seconds=declared,
            start_timecode=next(
                (value for each in tags for name, value in each.items() if name.lower() == "timecode"), None
            ),
            first_frame_seconds=round(max(first.seconds, 0), 6),
            has_sound=bool(video.sounds),
            is_mirrored=turn.is_mirrored,
            crop=crop,
            reader=READER,
        )
        is_as_stored = not (turn.transposed or turn.flip_across or turn.flip_down or any(crop))
        is_as_stored &= (width, height) == (first.frame.width, first.frame.height)
        return info, is_as_stored and _is_plain_h264(video, first.frame)


def _is_plain_h264(video: OpenVideo, frame: av.VideoFrame) -> bool:
    packets = Packets(video)
    return (
        video.codec == "h264"
        and video.picture.profile in _PROFILES_THAT_PLAY
        and packets.can_seek
        and packets.can_skip
        and packets.has_lengths
        and frame.format.name == "yuv420p"
        and not frame.interlaced_frame
        and frame.color_trc not in HDR_TRANSFERS
    )


def was_misread(source: SourceFile, info: VideoInfo, problem: str | None) -> bool:
    """An earlier reader saw this file otherwise than today's does, or found a fault that may be none."""
    if info.reader == READER:
        return False
    return problem is not None or probe(source) != info.model_copy(update={"reader": READER})


def crop_of(video: OpenVideo) -> Crop:
    """An MP4's clean aperture, or Matroska's pixel crop. PyAV shows them only in FFmpeg's description of the file."""
    if video.format not in ("mov", "matroska"):
        return NO_CROP
    with _LOG_LEVEL_LOCK:
        level = av.logging.get_level()
        av.logging.set_level(av.logging.INFO)
        try:
            description = video.container.dumps_format()  # type: ignore[attr-defined]
        finally:
            av.logging.set_level(level)
    own_lines = re.split(r"^  Stream #0:(\d+)", description, flags=re.MULTILINE)
    lines = dict(zip(own_lines[1::2], own_lines[2::2], strict=True)).get(str(video.picture.index), "")
    found = _CROP_LINE.search(lines)
    return (int(found[1]), int(found[2]), int(found[3]), int(found[4])) if found else NO_CROP


def _declared_seconds(video: OpenVideo) -> float | None:
    if video.format == "avi" and 0 < video.picture.frames < 2**30:  # a streamed AVI holds a placeholder
        return video.picture.frames * float(video.picture.time_base or 0)
    if video.format in _DECLARES_DURATION and video.container.duration:
        seconds = video.container.duration / av.time_base
        start = max(0, video.container.start_time or 0) / av.time_base
        # Matroska, FLV and ASF may give the time of the end instead.
        return seconds - start if video.format != "mov" and seconds > start else seconds
    return None


def first_picture(video: OpenVideo) -> Picture:
    packets = Packets(video)
    codec = Codec(packets, threads=1)
    for timed in packets.pictures():
        for picture in codec.decode(timed):
            if picture.seconds > -SAME_TIME_SECONDS:
                return picture
    for picture in codec.restart():
        return picture
    raise UnreadableVideoError("no picture in the file can be decoded")
