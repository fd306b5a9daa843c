"""An edit of one source, with its streams copied, bit for bit."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import av

from vidsum_core.base.errors import UnreadableVideoError
from vidsum_core.editing.edit import Edit, Part
from vidsum_core.media.container import OpenVideo, open_video
from vidsum_core.media.packets import SAME_TIME_SECONDS, Packets, Timed
from vidsum_core.media.pictures import PacketCursor
from vidsum_core.media.sound import SoundCursor
from vidsum_core.media.source import SourceFile
from vidsum_core.outputs.encode import MP4_OPTIONS

_FITS_MP4 = {"h264", "hevc", "av1", "vp9", "mpeg4", "aac", "mp3", "opus", "ac3", "eac3", "flac", "alac"}
_MOST_REORDERED_FRAMES = 4
_SOUND_SLACK_SECONDS = 0.05


def copy_suffix(source: SourceFile) -> str:
    """Matroska takes the codecs that MP4 does not."""
    with open_video(source) as video:
        return ".mp4" if _fits_mp4(video) else ".mkv"


def copy_edit(edit: Edit, target: Path) -> None:
    """The parts must begin and end where the frame table allows a copy."""
    [(footage, parts)] = edit.passes()
    source = footage.file
    with ExitStack() as stack:
        video = stack.enter_context(open_video(source))
        packets = Packets(video)
        if packets.in_decode_order:
            raise UnreadableVideoError(
                f"{video.codec} with B-frames in {video.format} has no frame times to copy: leave out --lossless"
            )
        format_name, options = ("mp4", MP4_OPTIONS) if _fits_mp4(video) else ("matroska", {})
        output = stack.enter_context(
            av.open(f"file:{target}", "w", format=format_name, container_options=options)
        )
        try:
            picture_stream = output.add_stream_from_template(video.picture, opaque=True)
            sound_stream = output.add_stream_from_template(video.sound, opaque=True) if video.sound else None
            output.start_encoding()
        except (ValueError, av.ArgumentError):
            raise UnreadableVideoError(
                "these streams fit neither MP4 nor Matroska: leave out --lossless"
            ) from None
        sounds = _sounds(Packets(stack.enter_context(open_video(source))), parts) if video.sound else iter(())
        sound = next(sounds, None)
        for timed in _with_decode_times(_pictures(packets, parts), video.picture.has_b_frames):
            timed.packet.stream = picture_stream
            output.mux(timed.packet)
            while sound and sound_stream and sound.seconds < timed.seconds + timed.duration_seconds:
                sound.packet.stream, sound.packet.dts = sound_stream, sound.packet.pts
                output.mux(sound.packet)
                sound = next(sounds, None)


def _fits_mp4(video: OpenVideo) -> bool:
    return video.codec in _FITS_MP4 and (
        not video.sound or video.sound.codec_context.codec.canonical_name in _FITS_MP4
    )


def _moved(timed: Timed, seconds: float) -> Timed:
    timed.seconds, timed.packet.pts = seconds, round(seconds / timed.packet.time_base)
    return timed


def _pictures(packets: Packets, parts: Sequence[Part]) -> Iterator[Timed]:
    cursor, offset_seconds = PacketCursor(packets), 0.0
    for part in parts:
        cursor.jump_to(part.start_seconds)
        while (timed := cursor.peek()) and timed.seconds < part.end_seconds - SAME_TIME_SECONDS:
            cursor.take()
            yield _moved(timed, offset_seconds + max(timed.seconds - part.start_seconds, 0))
        offset_seconds += part.duration_seconds


def _with_decode_times(pictures: Iterator[Timed], is_reordered: bool) -> Iterator[Timed]:
    """Decode times must rise and never pass the frame's own time: the sorted frame times, a few places late."""
    waiting = list(range(-_MOST_REORDERED_FRAMES * is_reordered, 0))
    for timed in pictures:
        assert timed.packet.pts is not None
        timed.packet.dts = heapq.heappushpop(waiting, timed.packet.pts)
        yield timed


def _sounds(packets: Packets, parts: Sequence[Part]) -> Iterator[Timed]:
    """Packets back to back, as players expect. Each part starts with the one that makes up for the last's overrun."""
    cursor, offset_seconds, written_seconds = SoundCursor(packets), 0.0, 0.0
    for part in parts:
        shift_seconds = offset_seconds - part.start_seconds
        cursor.skip_to(max(written_seconds, offset_seconds - _SOUND_SLACK_SECONDS) - shift_seconds)
        while (timed := cursor.current) and timed.seconds + timed.duration_seconds / 2 < part.end_seconds:
            cursor.advance()
            seconds = timed.seconds + shift_seconds
            if seconds < written_seconds + max(timed.duration_seconds, SAME_TIME_SECONDS):
                seconds = written_seconds
            written_seconds = seconds + max(timed.duration_seconds, SAME_TIME_SECONDS)
            yield _moved(timed, seconds)
        offset_seconds += part.duration_seconds
