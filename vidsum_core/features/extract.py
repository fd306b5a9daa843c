"""Decode, subsample and run the backbone, in one streaming pass."""

from contextlib import closing
from dataclasses import astuple
from itertools import islice

import numpy as np

from vidsum_core.features.analysis import MEASURES, Analysis
from vidsum_core.features.backbone import load_backbone
from vidsum_core.features.stills import StillWriter
from vidsum_core.features.store import Entry
from vidsum_core.features.values import Features, split_vectors
from vidsum_core.heartbeat import beat, pause
from vidsum_core.machine import Share
from vidsum_core.settings import FeatureOptions
from vidsum_core.torch_setup import torch_device, torch_threads
from vidsum_core.video.samples import SampledVideo
from vidsum_core.video.source import SourceFile


def extract(
    source: SourceFile, entry: Entry, options: FeatureOptions, share: Share, stills: StillWriter
) -> Analysis:
    pause()
    backbone = load_backbone(entry.space, options.weights, torch_device(options.device, share.gpu_slot))
    beat()
    video = SampledVideo(source, entry.space.sampling, backbone.side, options.decoder, share.threads)
    # These grow in place, where a list of arrays would be held twice when joined.
    times, directions, lengths, measures = bytearray(), bytearray(), bytearray(), bytearray()
    # The decoder has most of the work, and torch slows badly when its threads must share cores.
    with torch_threads(max(1, share.threads // 2)), closing(iter(video)) as samples:
        while batch := list(islice(samples, backbone.batch_size)):
            direction, length = split_vectors(backbone.vectors([sample.pixels for sample in batch]))
            directions += direction.astype(np.float16).tobytes()
            lengths += length.tobytes()
            times += np.array([sample.time_seconds for sample in batch], np.float64).tobytes()
            measures += np.array(
                [(*astuple(s.look), s.jump, s.jump_seconds) for s in batch], MEASURES
            ).tobytes()
            for sample in batch:
                stills.offer(sample.frame, sample.time_seconds, sample.look.sharpness, sample.jump)
    pause()
    features = Features(
        np.frombuffer(times, np.float64),
        np.frombuffer(directions, np.float16).reshape(len(times) // 8, -1),
        np.frombuffer(lengths, np.float32),
        entry.space,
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
