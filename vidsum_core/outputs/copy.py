"""An edit of one source, copied bit for bit: all of its streams, or its picture alone."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer

from vidsum_core.base.errors import UnreadableVideoError
from vidsum_core.base.heartbeat import beat
from vidsum_core.editing.edit import Edit, Footage, Part
from vidsum_core.media.container import OpenVideo, open_video
from vidsum_core.media.keyframes import without_notes
from vidsum_core.media.listening import named_tracks
from vidsum_core.media.packets import SAME_TIME_SECONDS, Packets, Timed
from vidsum_core.media.pictures import PacketCursor
from vidsum_core.media.sound import SoundCursor
from vidsum_core.outputs.captions import subtitle_packets
from vidsum_core.outputs.encode import open_output
from vidsum_core.outputs.soundtrack import soundtrack

_FITS_MP4 = {"h264", "hevc", "av1", "vp9", "mpeg4", "aac", "mp3", "opus", "ac3", "eac3", "flac", "alac"}
_MOST_REORDERED_FRAMES = 4
_SOUND_SLACK_SECONDS = 0.05
_NO_TAG = "\0\0\0\0"  # the muxer then picks the codec's tag
_SAME_SHAPE = 0.01  # Matroska rounds a picture's shape to whole pixels


def copy_suffix(footage: Footage) -> str:
    """Matroska takes the codecs that MP4 does not."""
    with open_video(footage.file) as video:
        return ".mp4" if _fits_mp4(video, named_tracks(video, footage.sound_tracks)) else ".mkv"


def copy_edit(edit: Edit, target: Path) -> bool:
    """The parts must begin and end where the frame table allows a copy. False if no sound was copied."""
    [(footage, parts)] = edit.passes()
    with ExitStack() as stack:
        video = stack.enter_context(open_video(footage.file))
        packets, tracks = Packets(video), named_tracks(video, footage.sound_tracks)
        if packets.in_decode_order:
            raise UnreadableVideoError(
                f"{video.codec} with B-frames in {video.format} has no frame times to copy: leave out --lossless"
            )
        output = stack.enter_context(
            open_output(edit, target, "mp4" if _fits_mp4(video, tracks) else "matroska")
        )
        picture_stream, reshape = _picture_stream(output, video)
        sound_streams = {track.index: _sound_stream(output, track) for track in tracks}
        subtitles = subtitle_packets(edit, output)
        try:
            output.start_encoding()
        except (av.ArgumentError, av.InvalidDataError, av.PatchWelcomeError, av.NotImplementedError):
            codecs = ", ".join(dict.fromkeys([video.codec, *map(_codec, tracks)]))
            raise UnreadableVideoError(
                f"these streams ({codecs}) fit neither MP4 nor Matroska: leave out --lossless"
            ) from None
        output.mux(subtitles)
        again = Packets(stack.enter_context(open_video(footage.file)))
        sounds = _sounds(SoundCursor(again, tracks), parts) if tracks else iter(())
        pictures = _with_decode_times(
            _pictures(packets, parts), video.picture.has_b_frames, edit.duration_seconds
        )
        has_sound = False
        for timed in heapq.merge(pictures, sounds, key=lambda timed: timed.seconds):
            if timed.track not in sound_streams:
                for packet in reshape.filter(timed.packet) if reshape else [timed.packet]:
                    packet.stream = picture_stream
                    output.mux(packet)
            else:
                timed.packet.stream, timed.packet.dts, has_sound = (
                    sound_streams[timed.track],
                    timed.packet.pts,
                    True,
                )
                output.mux(timed.packet)
        return has_sound


def copy_picture(edit: Edit, target: Path) -> bool:
    """For an edit that `can_copy_picture`. The sound is encoded. False if it is silent."""
    [(footage, parts)] = edit.passes()
    with open_video(footage.file) as video, open_output(edit, target, "mp4") as output:
        stream, _ = _picture_stream(output, video)
        stream.codec_context.codec_tag = "avc1"  # Apple's players refuse avc3
        with soundtrack(edit, output) as sound:
            subtitles = subtitle_packets(edit, output)
            output.start_encoding()
            output.mux(subtitles)
            packets = Packets(video)
            frame_ticks = round(float(np.median(edit.frame_lengths_seconds())) / packets.tick_seconds)
            pictures = _pictures(packets, parts)
            for timed in _with_decode_times(
                pictures, video.picture.has_b_frames, edit.duration_seconds, frame_ticks
            ):
                packet = without_notes(timed.packet)
                packet.stream = stream
                seconds = max(packet.dts or 0, 0) * packets.tick_seconds
                output.mux(packet)
                beat(encoded=seconds / edit.duration_seconds)
                if sound:
                    sound.write_until(seconds)
            return sound is not None and sound.finish()


def _codec(stream: av.AudioStream) -> str:
    return stream.codec_context.codec.canonical_name


def _fits_mp4(video: OpenVideo, tracks: Sequence[av.AudioStream]) -> bool:
    return {video.codec, *map(_codec, tracks)} <= _FITS_MP4


def _stream_like(output: OutputContainer, template: av.VideoStream | av.AudioStream) -> Any:
    try:
        return output.add_stream_from_template(template, opaque=True)
    except ValueError:
        # Matroska also takes the codecs that AVI and QuickTime have names for, such as G.711 and H.263, but PyAV
        # does not believe it. A filter that does nothing hands their parameters to a stream made for another codec.
        stream: Any = output.add_stream("pcm_s16le" if template.type == "audio" else "rawvideo")
        stream.codec_context.open()
        BitStreamFilterContext("null", template, stream)
        stream.codec_context.codec_tag = _NO_TAG
        return stream


def _picture_stream(output: OutputContainer, video: OpenVideo) -> tuple[Any, BitStreamFilterContext | None]:
    """With the filter that its packets must pass, if any."""
    picture, stream, reshape = video.picture, _stream_like(output, video.picture), None
    shape, context = Fraction(picture.sample_aspect_ratio or 1), picture.codec_context
    if output.format.name == "mp4":
        stream.codec_context.sample_aspect_ratio = shape
        # Apple's players need hvc1, which says that the parameter sets are in the header and do not change.
        if video.codec == "hevc" and (video.format == "matroska" or context.codec_tag in ("hvc1", "dvh1")):
            stream.codec_context.codec_tag = "dvh1" if context.codec_tag == "dvh1" else "hvc1"
    elif not math.isclose(shape, context.sample_aspect_ratio or 1, rel_tol=_SAME_SHAPE):
        # PyAV cannot give Matroska a shape, so it goes into the stream's own header. No picture changes.
        if video.codec in ("h264", "hevc"):
            rewriting = f"{video.codec}_metadata=sample_aspect_ratio={shape}"
            reshape = BitStreamFilterContext(rewriting, picture, stream)
            stream.codec_context.codec_tag = _NO_TAG
        elif shape != 1:  # a 3GP file says "square" of H.263, whose pixels never are
            raise UnreadableVideoError(
                f"a copy of this {video.codec} would lose the shape of its pixels: leave out --lossless"
            )
    return stream, reshape


def _sound_stream(output: OutputContainer, track: av.AudioStream) -> Any:
    stream = _stream_like(output, track)
    stream.disposition = track.disposition
    stream.metadata.update(
        {name: text for name, text in track.metadata.items() if name in ("language", "title")}
    )
    return stream


def _moved(timed: Timed, seconds: float) -> Timed:
    timed.packet.pts = round(seconds / timed.packet.time_base)
    return replace(timed, seconds=seconds)


def _pictures(packets: Packets, parts: Sequence[Part]) -> Iterator[Timed]:
    cursor, offset_seconds = PacketCursor(packets), 0.0
    for part in parts:
        cursor.jump_to(part.start_seconds)
        while (timed := cursor.peek()) and timed.seconds < part.end_seconds - SAME_TIME_SECONDS:
            cursor.take()
            yield _moved(timed, offset_seconds + max(timed.seconds - part.start_seconds, 0))
        offset_seconds += part.duration_seconds


def _with_decode_times(
    pictures: Iterator[Timed], is_reordered: bool, end_seconds: float, frame_ticks: int = 1
) -> Iterator[Timed]:
    """Decode times must rise and never pass the frame's own time: the sorted frame times, a few places late."""
    first_dts = -_MOST_REORDERED_FRAMES * is_reordered * frame_ticks
    waiting = list(range(first_dts, 0, frame_ticks))
    for timed, following in pairwise(chain(pictures, [None])):
        assert timed is not None and timed.packet.pts is not None
        packet, pts = timed.packet, timed.packet.pts
        packet.dts = heapq.heappushpop(waiting, pts)
        if following is None:  # an MP4 track lasts from its first decode time to the end of its last packet
            latest = max([*waiting, pts]) if frame_ticks > 1 else pts
            packet.dts = max(packet.dts, pts + first_dts)
            packet.duration = max(1, round(end_seconds / packet.time_base) - latest)
        yield timed


def _sounds(cursor: SoundCursor, parts: Sequence[Part]) -> Iterator[Timed]:
    """Packets back to back, as players expect. Each part starts with the one that makes up for the last's overrun."""
    offset_seconds, written_seconds = 0.0, defaultdict[int, float](float)
    for part in parts:
        shift_seconds = offset_seconds - part.start_seconds
        for timed in cursor.between(part.start_seconds - _SOUND_SLACK_SECONDS, part.end_seconds):
            seconds, written = timed.seconds + shift_seconds, written_seconds[timed.track]
            middle, length = (
                seconds + timed.duration_seconds / 2,
                max(timed.duration_seconds, SAME_TIME_SECONDS),
            )
            if (
                max(written, offset_seconds - _SOUND_SLACK_SECONDS)
                <= middle
                < part.end_seconds + shift_seconds
            ):
                seconds = written if seconds < written + length else seconds
                written_seconds[timed.track] = seconds + length
                yield _moved(timed, seconds)
        offset_seconds += part.duration_seconds
