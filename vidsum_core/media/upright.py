"""Frames as a player shows them: turned upright, with square pixels, and in standard range."""

import struct
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import av
import av.filter
from av.filter.context import FilterContext

from vidsum_core.media.colour import BT709, HDR_TRANSFERS, WIDE_GAMUTS, cube_file, is_rgb, usual_matrix
from vidsum_core.media.info import NO_CROP, Crop


@dataclass(frozen=True)
class Orientation:
    transposed: bool = False
    flip_across: bool = False
    flip_down: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> Self:
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    @property
    def is_mirrored(self) -> bool:
        return self.transposed ^ self.flip_across ^ self.flip_down

    def shown_size(self, frame: av.VideoFrame, pixel_aspect: float, crop: Crop) -> tuple[int, int]:
        width, height = cropped_size(frame.width, frame.height, crop)
        width = round(width * pixel_aspect)
        return (height, width) if self.transposed else (width, height)


def cropped_size(width: int, height: int, crop: Crop) -> tuple[int, int]:
    """A crop that leaves nothing is a fault of the header."""
    left, right, top, bottom = crop
    size = width - left - right, height - top - bottom
    return size if min(size) > 0 else (width, height)


def fitted(width: int, height: int, most_width: int, most_height: int) -> tuple[int, int]:
    """The largest even size of the same shape within the bounds."""
    scale = min(most_width / width, most_height / height)
    return max(2, round(width * scale / 2) * 2), max(2, round(height * scale / 2) * 2)


class PixelAspect:
    """The container's word holds until the stream itself changes shape, as broadcasts do."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._context = stream.codec_context
        self._coded, self._declared = self._context.sample_aspect_ratio, stream.sample_aspect_ratio

    def __call__(self) -> float:
        coded = self._context.sample_aspect_ratio
        return float((self._declared if coded == self._coded else coded) or 1)


class Upright:
    """Converts frames to one size and format. With `pixel_aspect` it keeps their shape and pads; else it stretches.

    HDR becomes BT.709, and so does a wide gamut without `keeps_gamut`. Frames in YUV all get one `matrix`: the
    first frame's, unless it is given.
    """

    def __init__(
        self,
        width: int,
        height: int,
        pixel_format: str,
        pixel_aspect: PixelAspect | None = None,
        deinterlace: bool = False,
        crop: Crop = NO_CROP,
        keeps_gamut: bool = False,
        matrix: int | None = None,
    ) -> None:
        self._crop, self._keeps_gamut, self._matrix = crop, keeps_gamut, matrix
        self._tags: tuple[int, int] | None = None
        self._size, self._pixel_format = (width, height), pixel_format
        self._pixel_aspect, self._deinterlace = pixel_aspect, deinterlace
        self._graph: av.filter.Graph | None = None
        self._built_for: object = None
        self._holds_frames = False

    def convert(self, frame: av.VideoFrame) -> Iterator[av.VideoFrame]:
        """One frame out for each frame in, with its `pts`; a frame late when deinterlacing."""
        aspect = self._pixel_aspect() if self._pixel_aspect else None
        interlaced = self._deinterlace and (frame.interlaced_frame or self._holds_frames)
        kind = (
            frame.width,
            frame.height,
            frame.format.name,
            frame.color_range,
            frame.color_trc,
            frame.color_primaries,
            frame.colorspace,
            aspect,
            interlaced,
        )
        if kind != self._built_for:
            yield from self.flush()
            self._graph, self._built_for = self._build(frame, aspect, interlaced), kind
            self._holds_frames = interlaced
        yield from self._filtered(frame)

    def flush(self) -> Iterator[av.VideoFrame]:
        if self._holds_frames:
            yield from self._filtered(None)
            self._built_for, self._holds_frames = None, False

    def _filtered(self, frame: av.VideoFrame | None) -> Iterator[av.VideoFrame]:
        assert self._graph is not None
        self._graph.vpush(frame)
        for converted in waiting_frames(self._graph):
            if self._tags:
                converted.color_primaries, converted.color_trc = self._tags
            yield converted

    def _build(self, frame: av.VideoFrame, aspect: float | None, interlaced: bool) -> av.filter.Graph:
        turn = Orientation.of(frame)
        width, height = self._size
        if aspect is not None:
            shown = turn.shown_size(frame, aspect, self._crop)
            if abs(shown[0] - width) > 2 or abs(shown[1] - height) > 2:
                width, height = fitted(*shown, width, height)
        size = f"w={height}:h={width}" if turn.transposed else f"w={width}:h={height}"
        is_converted = frame.color_trc in HDR_TRANSFERS or (
            frame.color_primaries in WIDE_GAMUTS and not self._keeps_gamut
        )
        if self._keeps_gamut:
            self._tags = (BT709, BT709) if is_converted else (frame.color_primaries, frame.color_trc)
        own_matrix = BT709 if is_converted else usual_matrix(frame) if is_rgb(frame) else frame.colorspace
        self._matrix = self._matrix or own_matrix
        coding = f":out_range=tv:out_color_matrix={self._matrix}" * (self._pixel_format == "yuv420p")
        kept_width, kept_height = cropped_size(frame.width, frame.height, self._crop)
        steps = [
            ("bwdif", "mode=send_frame") if interlaced else None,
            ("crop", f"{kept_width}:{kept_height}:{self._crop[0]}:{self._crop[2]}")
            if any(self._crop)
            else None,
            # FFmpeg's scaler rejects transfer curves and primaries that it does not know, even to keep them.
            ("setparams", "color_trc=unknown:color_primaries=unknown"),
            ("scale", f"{size}:flags=area{'' if is_converted else coding}"),
            *(
                [("format", "gbrp10le"), ("lut3d", None), ("scale", f"w=iw:h=ih{coding}")]
                if is_converted
                else []
            ),
            ("format", self._pixel_format),
            ("transpose", "dir=cclock_flip") if turn.transposed else None,
            ("hflip", None) if turn.flip_across else None,
            ("vflip", None) if turn.flip_down else None,
            ("sidedata", "mode=delete:type=DISPLAYMATRIX"),
            ("pad", "{}:{}:-1:-1".format(*self._size)) if (width, height) != self._size else None,
            ("buffersink", None),
        ]
        graph = av.filter.Graph()
        graph.threads = 1
        source = add_source(graph, frame)
        filters = (
            _plain_colours_filter(graph, frame) if step[0] == "lut3d" else graph.add(*step)
            for step in steps
            if step
        )
        graph.link_nodes(source, *filters).configure()
        return graph


def add_source(graph: av.filter.Graph, frame: av.VideoFrame) -> FilterContext:
    return graph.add(
        "buffer",
        video_size=f"{frame.width}x{frame.height}",
        pix_fmt=frame.format.name,
        time_base=str(frame.time_base or Fraction(1, 1_000_000)),
        colorspace=str(frame.colorspace),
        range=str(frame.color_range),
    )


def waiting_frames(graph: av.filter.Graph) -> Iterator[Any]:
    """Pictures or sound, as the graph gives."""
    while True:
        try:
            yield graph.pull()
        except (av.BlockingIOError, av.EOFError):
            return


def _plain_colours_filter(graph: av.filter.Graph, frame: av.VideoFrame) -> FilterContext:
    with tempfile.TemporaryDirectory() as folder:  # the filter reads its table only from a file
        table = Path(folder) / "table.cube"
        table.write_bytes(cube_file(frame.color_trc, frame.color_primaries))
        return graph.add("lut3d", file=str(table))
