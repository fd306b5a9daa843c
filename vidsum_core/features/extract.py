"""Decode, subsample and run the backbone, in one streaming pass."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import astuple
from itertools import islice

import numpy as np
import torch

from vidsum_core.features.analysis import MEASURES, Analysis
from vidsum_core.features.backbone import load_backbone, torch_device
from vidsum_core.features.stills import StillWriter
from vidsum_core.features.store import Entry
from vidsum_core.features.values import Features, split_vectors
from vidsum_core.heartbeat import beat, pause
from vidsum_core.machine import Share
from vidsum_core.settings import FeatureOptions
from vidsum_core.video.samples import Sample, SampledVideo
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
    batches = _batches_ahead(iter(video), backbone.batch_size)
    with _torch_threads(max(1, share.threads // 2)), closing(batches):
        for batch in batches:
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


@contextmanager
def _torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _batches_ahead(samples: Iterator[Sample], size: int) -> Generator[list[Sample]]:
    """Decodes the next batch in a thread while the caller works on this one."""
    with ThreadPoolExecutor(1, "decode") as thread:
        ahead = thread.submit(list, islice(samples, size))
        while batch := ahead.result():
            ahead = thread.submit(list, islice(samples, size))
            yield batch
