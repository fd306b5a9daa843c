"""What a frame's colour tags mean, and HDR and wide gamuts as plain BT.709. Tags are numbered as in ITU-T H.273.

The conversion is a look-up table, since FFmpeg's own takes five seconds to set up.
"""

import io
from functools import cache

import av
import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.errors import UnreadableVideoError

BT709, UNSPECIFIED = 1, 2
PQ, HLG = 16, 18
HDR_TRANSFERS = (PQ, HLG)

_RGB, _RESERVED, _BT601, _BT2020, _BT2020_CONSTANT = 0, 3, 6, 9, 10
_CONVERTIBLE_MATRICES = (BT709, 4, 5, _BT601, 7, _BT2020)  # by FFmpeg's scaler
_MATRIX_NAMES = {8: "YCgCo", 14: "ICtCp", 15: "Dolby Vision's IPT"}
_POINTS = 33
_DIFFUSE_WHITE_NITS = 203  # ITU-R BT.2408
_KNEE = 0.5  # of diffuse white: below it light is kept, and above it highlights are squeezed
_BT2020_LUMA = np.array([0.2627, 0.6780, 0.0593])
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
_P3_TO_BT709 = np.array([[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]])
# By their primaries. The others are so near to BT.709 that players show them alike.
WIDE_GAMUTS = {_BT2020: _BT2020_TO_BT709, 11: _P3_TO_BT709, 12: _P3_TO_BT709}
_GAMMA = 2.4  # ITU-R BT.1886


def is_rgb(frame: av.VideoFrame) -> bool:
    return frame.format.is_rgb or frame.format.has_palette


def usual_matrix(frame: av.VideoFrame) -> int:
    """What players assume where a file does not say."""
    return BT709 if frame.width >= 1280 or frame.height > 576 else _BT601


def settle_matrix(frame: av.VideoFrame) -> None:
    """Tag a decoded frame with the matrix to read it by, which then holds however the frame is scaled."""
    matrix = frame.colorspace
    if is_rgb(frame):
        frame.colorspace = _RGB
    elif matrix in (_RGB, UNSPECIFIED, _RESERVED):
        frame.colorspace = usual_matrix(frame)
    elif matrix == _BT2020_CONSTANT:
        frame.colorspace = _BT2020  # greys are the same in both, and only strong colours differ
    elif matrix not in _CONVERTIBLE_MATRICES:
        raise UnreadableVideoError(
            f"the colours are coded as {_MATRIX_NAMES.get(matrix, f'matrix {matrix}')}, which vidsum cannot "
            "convert: export the video as BT.709, HDR10 or HLG"
        )


@cache
def cube_file(transfer: int, primaries: int) -> bytes:
    """In the .cube format, where red varies fastest."""
    signal = np.indices((_POINTS,) * 3).reshape(3, -1)[::-1].T / (_POINTS - 1)
    if transfer in HDR_TRANSFERS:
        plain = tone_mapped(signal, transfer)
    else:
        plain = np.clip(signal**_GAMMA @ WIDE_GAMUTS[primaries].T, 0, 1) ** (1 / _GAMMA)
    text = io.BytesIO()
    np.savetxt(text, plain, "%.4f", header=f"LUT_3D_SIZE {_POINTS}", comments="")
    return text.getvalue()


def tone_mapped(signal: NDArray[np.float64], transfer: int) -> NDArray[np.float64]:
    """(n, 3) BT.2100 signals to BT.709 ones, all from 0 to 1."""
    nits = _pq_nits(signal) if transfer == PQ else _hlg_nits(signal)
    light = np.maximum(nits @ _BT2020_TO_BT709.T / _DIFFUSE_WHITE_NITS, 1e-9)
    # Scaling all three channels by the brightest one's factor keeps the hue.
    peak = light.max(axis=1, keepdims=True)
    excess = np.maximum(peak - _KNEE, 0)
    squeezed = np.minimum(peak, _KNEE) + excess / (1 + excess / (1 - _KNEE))
    return np.asarray((light * squeezed / peak) ** (1 / _GAMMA))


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
