"""Clips of any shape and rate as the frames of one film."""

from collections.abc import Generator, Iterator
from fractions import Fraction

import av
import av.filter

from vidsum_core.editing.edit import Canvas
from vidsum_core.media.info import VideoInfo
from vidsum_core.media.upright import add_source, fitted, waiting_frames

TimedFrame = tuple[float, av.VideoFrame]  # with its start in the edit, in seconds

_FILL_SIDE = 64  # the fill is blurred at this size, which costs nothing, and then enlarged
_THIN_BAR = 0.01  # of a side. A picture is stretched by this much rather than given a bar


def size_on(canvas: Canvas, info: VideoInfo) -> tuple[int, int]:
    width, height = fitted(info.width, info.height, canvas.width, canvas.height)
    fills = min(width / canvas.width, height / canvas.height) >= 1 - _THIN_BAR
    return (canvas.width, canvas.height) if fills else (width, height)


def on_blurred_fill(frames: Iterator[av.VideoFrame], canvas: Canvas) -> Iterator[av.VideoFrame]:
    """A frame that does not fill the canvas stands on an enlarged, blurred and dimmed copy of itself."""
    graph = None
    for frame in frames:
        if (frame.width, frame.height) == (canvas.width, canvas.height):
            yield frame
            continue
        graph = graph or _fill_graph(frame, canvas)
        graph.vpush(frame)
        yield from waiting_frames(graph)
    if graph:
        graph.vpush(None)
        yield from waiting_frames(graph)


def frame_count(rate: Fraction, seconds: float) -> int:
    return max(1, round(seconds * rate))


def at_steady_rate(frames: Iterator[TimedFrame], rate: Fraction, seconds: float) -> Generator[TimedFrame]:
    """Each step of the rate gets the frame that is on show in its middle."""
    count, step, shown = frame_count(rate, seconds), 0, None
    for start_seconds, frame in frames:
        while shown is not None and step < count and (step + 0.499) / rate < start_seconds:
            yield step / float(rate), shown
            step += 1
        shown = frame
    if shown is not None:
        yield from ((each / float(rate), shown) for each in range(step, count))


def _fill_graph(frame: av.VideoFrame, canvas: Canvas) -> av.filter.Graph:
    graph = av.filter.Graph()
    graph.threads = 1
    split, overlay = graph.add("split"), graph.add("overlay", "x=(W-w)/2:y=(H-h)/2")
    fill = [
        graph.add("crop", "{}:{}".format(*fitted(canvas.width, canvas.height, frame.width, frame.height))),
        graph.add(
            "scale", "{}:{}:flags=area".format(*fitted(canvas.width, canvas.height, _FILL_SIDE, _FILL_SIDE))
        ),
        graph.add("gblur", "sigma=2:steps=2"),
        graph.add("lutyuv", "y=16+(val-16)*0.7"),
        graph.add("scale", f"{canvas.width}:{canvas.height}:flags=bicubic"),
    ]
    ending = graph.add("setsar", "1"), graph.add("format", "yuv420p"), graph.add("buffersink")
    graph.link_nodes(add_source(graph, frame), split, *fill, overlay, *ending)
    split.link_to(overlay, 1, 1)
    graph.configure()
    return graph
