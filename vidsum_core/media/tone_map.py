"""HDR to standard range, as a colour look-up table. FFmpeg's own takes five seconds to set up."""

import io
from functools import cache

import numpy as np
from numpy.typing import NDArray

PQ, HLG = 16, 18  # FFmpeg's numbers for the transfer curves
HDR_TRANSFERS = (PQ, HLG)

_POINTS = 33
_DIFFUSE_WHITE_NITS = 203  # ITU-R BT.2408
_KNEE = 0.5  # of diffuse white: below it light is kept, and above it highlights are squeezed
_BT2020_LUMA = np.array([0.2627, 0.6780, 0.0593])
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


@cache
def cube_file(transfer: int) -> bytes:
    """In the .cube format, where red varies fastest."""
    signal = np.indices((_POINTS,) * 3).reshape(3, -1)[::-1].T / (_POINTS - 1)
    text = io.BytesIO()
    np.savetxt(text, tone_mapped(signal, transfer), "%.4f", header=f"LUT_3D_SIZE {_POINTS}", comments="")
    return text.getvalue()


def tone_mapped(signal: NDArray[np.float64], transfer: int) -> NDArray[np.float64]:
    """(n, 3) BT.2100 signals to BT.709 ones, all from 0 to 1."""
    nits = _pq_nits(signal) if transfer == PQ else _hlg_nits(signal)
    light = np.maximum(nits @ _BT2020_TO_BT709.T / _DIFFUSE_WHITE_NITS, 1e-9)
    # Scaling all three channels by the brightest one's factor keeps the hue.
    peak = light.max(axis=1, keepdims=True)
    excess = np.maximum(peak - _KNEE, 0)
    squeezed = np.minimum(peak, _KNEE) + excess / (1 + excess / (1 - _KNEE))
    return np.asarray((light * squeezed / peak) ** (1 / 2.4))


def _pq_nits(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    power = signal ** (1 / 78.84375)
    return 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (
        1 / 0.1593017578125
    )


def _hlg_nits(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    """On the reference display of 1,000 nits."""
    scene = np.where(
        signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    )
    return np.asarray(1000 * (scene @ _BT2020_LUMA)[:, None] ** 0.2 * scene)
