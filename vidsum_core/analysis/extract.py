"""Decode, subsample and run the backbone, in one streaming pass."""

from contextlib import closing
from dataclasses import astuple
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.activity import ActivityMeter
from vidsum_core.analysis.backbone import load_backbone
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.heartbeat import beat, pause
from vidsum_core.base.machine import ThreadBudget
from vidsum_core.media.samples import SampledVideo
from vidsum_core.media.source import SourceFile
from vidsum_core.settings import FeatureOptions
from vidsum_core.store.analysis import MEASURES, Analysis
from vidsum_core.store.features import Features, split_vectors
from vidsum_core.store.stills import StillWriter, writing_stills
from vidsum_core.store.store import Entry


def extract(
    source: SourceFile,
    entry: Entry,
    options: FeatureOptions,
    budget: ThreadBudget,
    stills: StillWriter,
    activity: ActivityMeter,
) -> Analysis:
    pause()
    backbone, _ = load_backbone(entry.space, options.weights, options.device, budget.gpu_slot)
    beat()
    video = SampledVideo(source, entry.stored_space.sampling, backbone.side, options.decoder, budget.threads)
    # These grow in place, where a list of arrays would be held twice when joined.
    times, directions, lengths, measures = bytearray(), bytearray(), bytearray(), bytearray()
    # The decoder has most of the work, and a network slows badly when its threads must share cores.
    threads = max(1, budget.threads // 2)
    with closing(iter(video)) as samples:
        while batch := list(islice(samples, backbone.batch_size)):
            direction, length = split_vectors(backbone.vectors([sample.pixels for sample in batch], threads))
            directions += direction.astype(np.float16).tobytes()
            lengths += length.tobytes()
            times += np.array([sample.time_seconds for sample in batch], np.float64).tobytes()
            measures += np.array(
                [(*astuple(s.measures), s.jump, s.jump_seconds) for s in batch], MEASURES
            ).tobytes()
            for sample in batch:
                stills.offer(sample.frame, sample.time_seconds, sample.measures.sharpness, sample.jump)
                activity.see(sample.grey, sample.time_seconds)
    pause()
    features = Features(
        np.frombuffer(times, np.float64),
        np.frombuffer(directions, np.float16).reshape(len(times) // 8, -1),
        np.frombuffer(lengths, np.float32),
        entry.stored_space,
    )
    return Analysis(
        entry.content,
        video.info,
        video.duration_seconds,
        video.problem,
        features,
        np.frombuffer(measures, MEASURES),
        video.frames,
    )


def activity_alone(source: SourceFile, analysis: Analysis, decoder: str, threads: int) -> NDArray[np.void]:
    """For features that are stored without it. It decodes the same samples again, and runs no network."""
    meter, times = ActivityMeter(), analysis.features.times_seconds
    seen = []
    for sample in SampledVideo(source, analysis.features.space.sampling, 32, decoder, threads):
        meter.see(sample.grey, sample.time_seconds)
        seen.append(sample.time_seconds)
    return meter.track().take(np.searchsorted(seen, times), mode="clip")


def stills_alone(source: SourceFile, entry: Entry, threads: int) -> None:
    """For features whose stills are lost."""
    stamp, side = source.stamp(), entry.space.input_size or 224
    if entry.store.content_of(source, stamp) != entry.content:
        raise VidsumError("it has changed since it was summarized: summarize it again")
    with writing_stills(entry.stills_path) as stills:
        for sample in SampledVideo(source, entry.stored_space.sampling, side, "pyav", threads):
            stills.offer(sample.frame, sample.time_seconds, sample.measures.sharpness, sample.jump)
        source.check_unchanged(stamp)
