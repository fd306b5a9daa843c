"""Which H.264 encoders to try for an edit, and with what settings."""

from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import av

from vidsum_core.editing.edit import Edit
from vidsum_core.outputs.soundtrack import SOUND_BIT_RATE

_MOST_OF_SOURCE_BIT_RATE = 1.9
_LEAST_BITS_A_PIXEL = 0.025
# Whatever the bit rate, no part of any frame is coded more coarsely. docs/files.md has the measurements.
_COARSEST_QUANTIZER, _COARSEST_HELD_QUANTIZER = 33, 24
_HELD_SECONDS = 0.2  # long enough to be read
# With bits to spare the quickest preset looks as good. A thin source needs an encoder that tries harder.
_PRESETS_FROM_BITS_A_PIXEL = ((0.13, "ultrafast"), (0.07, "superfast"), (0.0, "veryfast"))
_720P_PIXELS = 1280 * 720
# A reel is made to be sent. With its lookahead back, superfast matched veryfast's size and SSIM in half the time.
_FILM_OPTIONS = {"preset": "superfast", "crf": "21", "x264-params": "mbtree=1:rc-lookahead=10"}
_MEAN_OF_MOST = 0.7  # of the bit rate, for an encoder that is given no quality to aim at


class Encoder(NamedTuple):
    name: str
    options: dict[str, str]


def encoders_for(edit: Edit, may_use_hardware: bool) -> list[Encoder]:
    """The last is always x264. Hardware needs more bits, so it goes first only where there are some to spare."""
    if edit.canvas:
        return [Encoder("libx264", dict(_FILM_OPTIONS))]
    x264 = _options_from_source(edit)
    may_use_hardware &= x264["preset"] == "ultrafast" and not edit.shown_as.is_light
    hardware = [each for each in hardware_like(x264) if may_use_hardware and _opens(each.name)]
    return [*hardware, Encoder("libx264", x264)]


def hardware_like(x264: dict[str, str]) -> list[Encoder]:
    limits = {"qmin": "1", "qmax": x264["qmax"], "bf": "0"}
    rate = {"maxrate": x264["maxrate"], "bufsize": x264["bufsize"], "b": "0"}
    return [
        Encoder("h264_nvenc", {"preset": "p4", "rc": "vbr", "cq": x264["crf"], **rate, **limits}),
        Encoder("h264_videotoolbox", {"b": str(round(_MEAN_OF_MOST * int(x264["maxrate"]))), **limits}),
    ]


@cache
def _opens(name: str) -> bool:
    """FFmpeg lists an encoder whether or not the machine has its device."""
    with suppress(ValueError, av.FFmpegError):
        context = av.CodecContext.create(name, "w")
        assert isinstance(context, av.VideoCodecContext)
        context.width, context.height, context.pix_fmt, context.time_base = (
            640,
            360,
            "yuv420p",
            Fraction(1, 30),
        )
        context.open()
        return True
    return False


def _options_from_source(edit: Edit) -> dict[str, str]:
    footage, seconds = edit.parts[0].footage, edit.duration_seconds
    info, source_bytes = footage.info, footage.file.stamp().size_bytes
    pixels = max(2, info.width) * max(2, info.height)
    pixels_a_second = pixels * len(footage.frames.flags) / footage.duration_seconds
    allowed = _MOST_OF_SOURCE_BIT_RATE * 8 * source_bytes / footage.duration_seconds
    bits_a_pixel = max((allowed - info.has_sound * SOUND_BIT_RATE) / pixels_a_second, _LEAST_BITS_A_PIXEL)
    # The encoder starts with a full buffer and may spend that too, which tells in a short summary.
    buffer_seconds = min(1.0, seconds / 2)
    most_bit_rate = min(max(bits_a_pixel * pixels_a_second, 100_000), 1e9) / (1 + buffer_seconds / seconds)
    # A small picture has more detail in each pixel, so the same bits go less far.
    plenty = bits_a_pixel * min(1, pixels / _720P_PIXELS) ** 0.25
    lengths = edit.frame_lengths_seconds()
    is_held = lengths[lengths >= _HELD_SECONDS].sum() > seconds / 4
    plenty *= not is_held  # its few frames are quickly coded, and each needs many bits
    options = {
        "preset": next(preset for least, preset in _PRESETS_FROM_BITS_A_PIXEL if plenty >= least),
        "x264-params": "deblock=0,0",  # ultrafast leaves it out, and then sharp footage shows its blocks
        "crf": "23",
        "maxrate": str(round(most_bit_rate)),
        "bufsize": str(round(most_bit_rate * buffer_seconds)),
        "qmax": str(_COARSEST_HELD_QUANTIZER if is_held else _COARSEST_QUANTIZER),
    }
    if not edit.is_steady():
        # An MP4 track's length is told by decode times, which B-frames put two frames behind.
        options["bf"] = "0"
    return options
