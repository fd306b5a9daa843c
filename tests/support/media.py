"""Inputs that only the ffmpeg program can write, and the media stages with no network in between."""

import shlex
import shutil
import struct
import subprocess

import av
import numpy as np
import pytest

from vidsum_core.editing.edit import Edit, Footage, Part
from vidsum_core.media.samples import SampledVideo
from vidsum_core.media.source import SourceFile
from vidsum_core.outputs.copy import copy_edit, copy_picture
from vidsum_core.outputs.encode import encode_edit

PATTERN = "-f lavfi -i testsrc2=s=96x64:r=10:d=4"
H264 = "-c:v libx264 -preset ultrafast -g 10 -pix_fmt yuv420p"
RENDERERS = {
    "encoded": lambda edit, path: encode_edit(edit, path, 1),
    "copied": copy_edit,
    "picture copied": copy_picture,
}


def ffmpeg(arguments, path):
    if not shutil.which("ffmpeg"):
        pytest.skip("the ffmpeg program makes this test's input")
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *shlex.split(arguments), path], check=True)
    return path


def with_boxes(path, *boxes):
    """Puts them into the first H.264 sample entry of an MP4 whose index comes last."""
    data, extra = bytearray(path.read_bytes()), b"".join(boxes)
    position = data.rindex(b"moov")
    for kind in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        position = data.index(kind, position)
        [size] = struct.unpack_from(">I", data, position - 4)
        struct.pack_into(">I", data, position - 4, size + len(extra))
    data[position - 4 + size : position - 4 + size] = extra
    path.write_bytes(data)
    return path


def box(kind, *bodies):
    return struct.pack(">I4s", 8 + sum(map(len, bodies)), kind) + b"".join(bodies)


def footage_at(path, sound_tracks="auto"):
    video = SampledVideo(SourceFile.of(path), "keyframes", 32)
    list(video)
    assert video.problem is None
    return Footage(SourceFile.of(path), video.info, video.duration_seconds, video.frames, sound_tracks)


def edit_at(path, *spans, sound_tracks="auto"):
    """The whole video, unless spans are given."""
    footage = footage_at(path, sound_tracks)
    return Edit(tuple(Part(footage, *span, 1) for span in spans or [(0, footage.duration_seconds)]))


def sound_in(path, track=0):
    """(channels, count), as floats."""
    with av.open(path) as container:
        floats = av.AudioResampler("fltp")
        return np.hstack(
            [out.to_ndarray() for frame in container.decode(audio=track) for out in floats.resample(frame)]
        )


def decibels(samples):
    return 10 * np.log10(np.mean(np.square(samples)) + 1e-12)
