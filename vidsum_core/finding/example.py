"""The picture that `--like` names: a picture file, or a time in a video."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError

from vidsum_core.base.errors import UnreadableVideoError, VidsumError
from vidsum_core.base.text import clock
from vidsum_core.base.urls import is_missing
from vidsum_core.media.codec import Codec, Picture
from vidsum_core.media.container import open_video
from vidsum_core.media.packets import SAME_TIME_SECONDS, Packets
from vidsum_core.media.probe import probe
from vidsum_core.media.source import SourceFile
from vidsum_core.media.viewer import Viewer

_AT_TIME = re.compile(r"(.+)@((?:\d+:){0,2}\d+(?:\.\d+)?)s?", re.DOTALL)
_RUN_UP_SECONDS = 2.0  # some indexes land late
_SIDE = 224


def example_picture(like: str) -> Image.Image:
    """FILE or FILE@TIME, with the time as 95.5 or 1:35.5. A video without a time gives its middle."""
    name, seconds = like, None
    if (timed := _AT_TIME.fullmatch(like)) and not Path(like).exists():
        name = timed[1]
        seconds = sum(float(part) * 60**place for place, part in enumerate(reversed(timed[2].split(":"))))
    file = SourceFile.of(name)
    if is_missing(str(file)):
        raise VidsumError(
            f"there is no file {file}: --like takes a picture, or a video and a time, as in a.mp4@1:30"
        )
    with suppress(UnidentifiedImageError), file.open() as opened:
        picture = Image.open(opened)
        if seconds is None and picture.format != "MPEG":
            return _on_white(ImageOps.exif_transpose(picture))
    return _frame_of(file, seconds)


def _on_white(picture: Image.Image) -> Image.Image:
    """What is transparent may hide any colour."""
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))


def _frame_of(file: SourceFile, seconds: float | None) -> Image.Image:
    try:
        info, shown = probe(file), None
        seconds = (info.declared_seconds or 0) / 2 if seconds is None else seconds
        with open_video(file) as video:
            packets = Packets(video)
            if packets.can_seek and seconds > _RUN_UP_SECONDS:
                packets.seek(seconds - _RUN_UP_SECONDS)
            for picture in _decoded(packets):
                if picture.seconds > seconds + SAME_TIME_SECONDS and shown:
                    break
                shown = picture
    except UnreadableVideoError as error:
        raise VidsumError(f"{file} is neither a picture nor a video that can be read: {error}") from None
    if shown is None or seconds > max(shown.seconds + 1, info.declared_seconds or 0):
        raise VidsumError(f"{file} ends before {clock(seconds)}: give an earlier time")
    sample = Viewer(info, _SIDE).thumbnail(shown, is_sample=True).sample
    assert sample is not None
    return Image.fromarray(sample.frame.to_ndarray(format="rgb24"))


def _decoded(packets: Packets) -> Iterator[Picture]:
    codec = Codec(packets, threads=1)
    for timed in packets.pictures():
        yield from codec.decode(timed)
    yield from codec.restart()
