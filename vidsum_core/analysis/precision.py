"""The test that a faster form of a network must pass before it is used."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pictures = NDArray[np.uint8]
Vectors = NDArray[np.float32]

# With this cosine to float32 on the pattern, real pictures keep 0.99.
_LEAST_COSINE = 0.999


def pattern(side: int) -> Pictures:
    """Coloured blotches, from coarse to fine."""
    random = np.random.default_rng(0)
    blotches = [Image.fromarray(random.integers(0, 256, (n, n, 3), np.uint8)) for n in (2, 6, 16, 48)]
    return np.stack([np.asarray(each.resize((side, side), Image.Resampling.BILINEAR)) for each in blotches])


def least_cosine(first: Vectors, second: Vectors) -> float:
    first, second = (each / np.linalg.norm(each.astype(float), axis=1)[:, None] for each in (first, second))
    return float((first * second).sum(axis=1).min())


def agree(first: Vectors, second: Vectors) -> bool:
    return first.shape == second.shape and least_cosine(first, second) >= _LEAST_COSINE


def cpu_batch_size(side: int) -> int:
    """A batch whose activations stay in the cache is the fastest."""
    return max(4, 16 * 128**2 // side**2)
