"""The speech and loudness tracks. Each has a byte for every step of 32 ms, and both come from one decoding."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.runtime import compiled
from vidsum_core.media.listening import HEARING_RATE, Wave

# Silero VAD reads steps of 512 samples, each with the 64 before it.
_STEP, _CONTEXT = 512, 64
_STEPS_A_BLOCK = 256
STEP_SECONDS = _STEP / HEARING_RATE
QUIETEST_DB = -100
_DITHER_DB = -62

Levels = NDArray[np.uint8]


def speech_and_loudness(waves: Iterable[Wave]) -> tuple[Levels, Levels]:
    """The chance of speech from 0 to 255, and the loudness in decibels above `QUIETEST_DB`."""
    speech, loudness = bytearray(), bytearray()
    state = dict.fromkeys("hc", np.zeros((1, 1, 128), np.float32))
    before = np.zeros((1, _CONTEXT), np.float32)
    for steps, count in _in_blocks(waves):
        contexts, before = np.concatenate([before, steps[:-1, -_CONTEXT:]]), steps[-1:, -_CONTEXT:]
        result = _detector()({"input": np.hstack([contexts, steps]) + _dither(), **state})
        state = {"h": result["hn"], "c": result["cn"]}
        speech += np.rint(255 * result["speech_probs"].ravel()[:count]).astype(np.uint8).tobytes()
        decibels = 10 * np.log10(steps[:count].var(axis=1) + 10 ** (QUIETEST_DB / 10))
        loudness += np.rint(decibels - QUIETEST_DB).astype(np.uint8).tobytes()
    return np.frombuffer(speech, np.uint8), np.frombuffer(loudness, np.uint8)


def _in_blocks(waves: Iterable[Wave]) -> Iterator[tuple[NDArray[np.float32], int]]:
    """Blocks of one shape, (steps, samples), each with the number of its steps that are not padding."""
    size, waiting = _STEP * _STEPS_A_BLOCK, np.zeros(0, np.float32)
    for wave in waves:
        waiting = np.concatenate([waiting, np.nan_to_num(wave).clip(-4, 4)])
        while len(waiting) >= size:
            yield waiting[:size].reshape(-1, _STEP), _STEPS_A_BLOCK
            waiting = waiting[size:]
    if len(waiting):
        yield np.pad(waiting, (0, size - len(waiting))).reshape(-1, _STEP), -(-len(waiting) // _STEP)


@cache
def _dither() -> NDArray[np.float32]:
    """Over digital silence, as a noise gate or a synthesizer leaves it, the detector misses up to half the speech."""
    noise = np.random.default_rng(0).standard_normal((_STEPS_A_BLOCK, _CONTEXT + _STEP), np.float32)
    return noise * np.float32(10 ** (_DITHER_DB / 20))


@cache
def _detector() -> Any:
    # Importing the package would import torch.
    graph = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    return compiled(Path(str(graph)))
