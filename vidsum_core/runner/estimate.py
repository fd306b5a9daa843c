"""About how much time and disk a plan will take, from the headers of some of its videos."""

import random
from dataclasses import dataclass

from vidsum_core.archive.plan import Plan
from vidsum_core.base.budget import Budget
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.machine import usable_cores
from vidsum_core.job import Job
from vidsum_core.media import ADAPTIVE
from vidsum_core.media.probe import probe

_MOST_PROBED = 60
# Measured with the default settings on H.264, on one core of a recent server.
_ANALYSIS_SECONDS_A_PIXEL = 1.1e-9
_ANALYSIS_SECONDS_A_SAMPLE = 0.006
_RENDER_SECONDS_A_PIXEL = 6e-9
_VIEWS_SECONDS_A_SECOND = 0.02
_TRANSCRIPT_SECONDS_A_SECOND = 0.5  # if all of it is speech
_SECONDS_A_VIDEO = 0.15
_START_SECONDS = 8
_STORE_BYTES_A_SAMPLE = 5000
_PAGE_BYTES = 250_000
_USUAL_BYTES_A_SECOND = 500_000
_RATES_AND_DECODED = {
    "keyframes": (0.25, 0.1),
    ADAPTIVE: (1.0, 0.4),
}  # samples a second, and a share of the pixels


@dataclass
class Estimate:
    to_analyse: int
    video_seconds: float
    wall_seconds: float
    out_bytes: float
    store_bytes: float


def estimate(plan: Plan, workers: int | None) -> Estimate:
    options, sampling = plan.setup.options, plan.setup.model.space.sampling
    rate, decoded = _RATES_AND_DECODED.get(sampling) or (float(sampling), 1)
    seconds_a_byte, pixels_a_byte = _yield_of_a_byte(plan.jobs)
    budget = Budget.parse(options.budget)
    guess, cpu_seconds = Estimate(0, 0, _START_SECONDS, 0, 0), 0.0
    for job in plan.jobs:
        size = job.video.stamp.size_bytes
        seconds, pixels = size * seconds_a_byte, size * pixels_a_byte
        share = budget.seconds_of(seconds) / seconds if seconds and options.video else 0
        guess.video_seconds += seconds
        guess.out_bytes += _PAGE_BYTES + share * size * (1 if options.lossless else 1.7)
        cpu_seconds += _SECONDS_A_VIDEO + (not options.lossless) * share * pixels * _RENDER_SECONDS_A_PIXEL
        cpu_seconds += seconds * _VIEWS_SECONDS_A_SECOND * plan.lacks_views(job.video)
        cpu_seconds += seconds * _TRANSCRIPT_SECONDS_A_SECOND * options.transcribe
        if plan.needs_analysis(job.video):
            guess.to_analyse += 1
            guess.store_bytes += seconds * rate * _STORE_BYTES_A_SAMPLE
            cpu_seconds += (
                decoded * pixels * _ANALYSIS_SECONDS_A_PIXEL + seconds * rate * _ANALYSIS_SECONDS_A_SAMPLE
            )
    guess.wall_seconds += cpu_seconds / min(workers or usable_cores(), usable_cores())
    return guess


def _yield_of_a_byte(jobs: list[Job]) -> tuple[float, float]:
    """Seconds and pixels of video for each byte of file."""
    size_bytes, seconds, pixels = 0, 0.0, 0.0
    for job in random.Random(0).sample(jobs, min(len(jobs), _MOST_PROBED)):
        size_bytes += job.video.stamp.size_bytes
        try:
            info = probe(job.video.file)
        except (VidsumError, OSError):
            continue  # it will fail at once
        length = info.declared_seconds or job.video.stamp.size_bytes / _USUAL_BYTES_A_SECOND
        seconds += length
        pixels += length * float(info.frame_rate) * info.width * info.height
    return seconds / max(size_bytes, 1), pixels / max(size_bytes, 1)
