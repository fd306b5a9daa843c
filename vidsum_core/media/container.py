"""Opening a video safely, and saying why when it cannot be opened."""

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

# Playlists and concat scripts are left out: they make FFmpeg open other files and addresses.
# The sound formats are here only so that such a file can be told apart from rubbish.
_DEMUXERS = (
    "mov,matroska,avi,mpegts,mpeg,asf,flv,live_flv,mxf,ogg,dv,rm,wtv,nut,ivf,gif,yuv4mpegpipe,dhav,"
    "h264,hevc,m4v,mpegvideo,obu,mp3,wav,flac,aac,ac3,aiff"
)
_SAFE = {"format_whitelist": _DEMUXERS, "protocol_whitelist": "none"}


@dataclass(frozen=True)
class OpenVideo:
    container: InputContainer
    picture: av.VideoStream
    sound: av.AudioStream | None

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


@contextmanager
def open_video(source: SourceFile) -> Iterator[OpenVideo]:
    # FFmpeg gets a file object, so it never interprets a name, and a failed read stays an OSError.
    with source.open() as file:
        head = file.read(512)
        if not head:
            raise UnreadableVideoError("the file is empty")
        file.seek(0)
        try:
            container = av.open(file, "r", container_options=_SAFE, metadata_errors="replace")
        except av.FFmpegError:
            raise UnreadableVideoError(_why_unreadable(head)) from None
        with container:
            yield _streams(container)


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


def _streams(container: InputContainer) -> OpenVideo:
    pictures = [
        stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic
    ]
    sounds = [stream for stream in container.streams.audio if stream.codec_context and stream.sample_rate]
    if not pictures:
        raise UnreadableVideoError(
            "the file has sound but no video" if container.streams.audio else "the file has no video stream"
        )
    pictures = [stream for stream in pictures if stream.codec_context]
    if not pictures:
        raise UnreadableVideoError("FFmpeg has no decoder for this video's codec: convert it to H.264")
    picture = max(pictures, key=lambda s: (not _may_be_cover(s), _is_default(s), s.width * s.height))
    check_size(picture.width, picture.height)
    return OpenVideo(container, picture, max(sounds, key=_is_default, default=None))


def _may_be_cover(stream: av.VideoStream) -> bool:
    """Some programs store cover art as an ordinary track."""
    return stream.frames == 1 or stream.codec_context.name in ("mjpeg", "png", "bmp")


def _is_default(stream: av.VideoStream | av.AudioStream) -> bool:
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
