"""Even loudness between the sources of a film, as EBU R 128 measures it."""

from collections.abc import Iterable

import av
import av.filter
import numpy as np

from vidsum_core.media.mixing import Samples
from vidsum_core.media.sound import SAMPLE_RATE
from vidsum_core.media.upright import waiting_frames

TARGET_LUFS = -18.0  # between broadcasting's -23 and the -14 of the video sites
_MOST_GAIN_DB = 28.0
_HUSH_LUFS = (-65.0, -50.0)  # between these the gain fades in, so that an empty room does not become a roar


def evening_gain(blocks: Iterable[Samples]) -> float:
    """The factor that brings this sound to the target."""
    lufs = integrated_lufs(blocks)
    decibels = min(TARGET_LUFS - lufs, _MOST_GAIN_DB) * np.interp(lufs, _HUSH_LUFS, (0, 1))
    return float(10 ** (decibels / 20))


def integrated_lufs(blocks: Iterable[Samples]) -> float:
    """-70 for silence, and for sound too short to measure."""
    graph, lufs = av.filter.Graph(), -70.0
    source = graph.add_abuffer(format="fltp", sample_rate=SAMPLE_RATE, layout="stereo")
    graph.link_nodes(
        source, graph.add("ebur128", "metadata=1:framelog=quiet"), graph.add("abuffersink")
    ).configure()
    for block in blocks:
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block), format="fltp", layout="stereo")
        frame.sample_rate = SAMPLE_RATE
        graph.push(frame)
        for measured in waiting_frames(graph):
            lufs = float(measured.metadata.get("lavfi.r128.I", lufs))
    return lufs
