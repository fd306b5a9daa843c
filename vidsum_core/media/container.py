"""Opening a video safely, and saying why when it cannot be opened."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction

import av
from av.container import InputContainer
from av.stream import Disposition

from vidsum_core.base.errors import UnreadableVideoError
from vidsum_core.media.source import SourceFile

MOST_PIXELS_A_SIDE = 16_384
MOST_HOURS = 200
_STILLS_RATIO = (
    10  # a motion photo has 2 or 3 stills to 45 or more frames; a preview has half the frames or more
)

# Playlists and concat scripts are left out: they make FFmpeg open other files and addresses.
# The sound formats are here only so that such a file can be told apart from rubbish.
_DEMUXERS = (
    "mov,matroska,avi,mpegts,mpeg,asf,flv,live_flv,mxf,ogg,dv,rm,wtv,nut,ivf,gif,yuv4mpegpipe,dhav,"
    "h264,hevc,m4v,mpegvideo,obu,mp3,wav,flac,aac,ac3,aiff"
)
_SECTOR_BYTES = {"mpeg": (2048,), "mpegts": (188, 192)}
_SAFE = {"format_whitelist": _DEMUXERS, "protocol_whitelist": "none"}


@dataclass(frozen=True)
class OpenVideo:
    container: InputContainer
    picture: av.VideoStream
    sounds: tuple[av.AudioStream, ...]  # those that can be decoded
    size_bytes: int

    @property
    def format(self) -> str:
        return self.container.format.name.split(",")[0]

    @property
    def codec(self) -> str:
        return self.picture.codec_context.codec.canonical_name

    @property
    def frame_rate(self) -> Fraction:
        rate = self.picture.guessed_rate or self.picture.average_rate or Fraction(25)
        return Fraction(rate.numerator, rate.denominator)

    @property
    def holds_every_frame(self) -> bool:
        """An MP4's index shows it. Its stated length does not, since an edit may begin before the first frame."""
        entries = self.picture.index_entries
        if (
            self.format != "mov" or not self.picture.frames or not len(entries)
        ):  # a fragmented one has no count
            return False
        return entries[-1].pos + entries[-1].size <= self.size_bytes

    @property
    def may_go_on(self) -> bool:
        """Discs and camcorders split a recording into files between any two sectors, even within a picture."""
        return any(self.size_bytes % size == 0 for size in _SECTOR_BYTES.get(self.format, ()))


@contextmanager
def open_video(source: SourceFile) -> Iterator[OpenVideo]:
    # FFmpeg gets a file object, so it never interprets a name, and a failed read stays an OSError.
    with source.open() as file:
        head = file.read(512)
        if not head:
            raise UnreadableVideoError("the file is empty")
        size_bytes = file.seek(0, os.SEEK_END)
        file.seek(0)
        try:
            container = av.open(file, "r", container_options=_SAFE, metadata_errors="replace")
        except av.FFmpegError:
            raise UnreadableVideoError(_why_unreadable(head)) from None
        with container:
            sounds = (track for track in container.streams.audio if track.codec_context and track.sample_rate)
            yield OpenVideo(container, _main_picture(container), tuple(sounds), size_bytes)


def check_size(width: int, height: int) -> None:
    if max(width, height) > MOST_PIXELS_A_SIDE:
        raise UnreadableVideoError(
            f"the picture is {width}x{height}, past the limit of {MOST_PIXELS_A_SIDE} pixels a side: scale it down"
        )


def check_duration(seconds: float) -> None:
    if seconds > MOST_HOURS * 3600:
        raise UnreadableVideoError(
            f"the video lasts {seconds / 3600:.0f} hours, past the limit of {MOST_HOURS}: split it"
        )


def _main_picture(container: InputContainer) -> av.VideoStream:
    pictures = [
        stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic
    ]
    if not pictures:
        raise UnreadableVideoError(
            "the file has sound but no video" if container.streams.audio else "the file has no video stream"
        )
    pictures = [stream for stream in pictures if stream.codec_context]
    if not pictures:
        raise UnreadableVideoError("FFmpeg has no decoder for this video's codec: convert it to H.264")
    moving = [stream for stream in pictures if not any(_is_stills(stream, other) for other in pictures)]
    picture = max(moving or pictures, key=lambda s: (not _may_be_cover(s), is_default(s), s.width * s.height))
    check_size(picture.width, picture.height)
    return picture


def _is_stills(stream: av.VideoStream, beside: av.VideoStream) -> bool:
    """As in a motion photo, or a track of chapter pictures. Matroska gives a rate, and no count."""
    if stream.frames and beside.frames:
        return stream.frames * _STILLS_RATIO <= beside.frames
    return 0 < (stream.average_rate or 0) * _STILLS_RATIO <= (beside.average_rate or 0)


def _may_be_cover(stream: av.VideoStream) -> bool:
    """Some programs store cover art as an ordinary track."""
    return stream.frames == 1 or stream.codec_context.name in ("mjpeg", "png", "bmp")


def is_default(stream: av.VideoStream | av.AudioStream) -> bool:
    return bool(stream.disposition & Disposition.default)


def _why_unreadable(head: bytes) -> str:
    if head.lstrip().startswith((b"#EXTM3U", b"ffconcat")):
        return "the file is a playlist, not a video: summarize the files that it lists"
    if all(byte >= 32 or byte in b"\t\r\n" for byte in head):
        return "the file holds text, not video"
    if head[4:8] == b"ftyp":
        return (
            "the MP4 file has no index, as when a recording or a copy is cut off: copy it again, or repair it"
        )
    return "the file is not in a known video format, or its header is damaged"
