"""Marking an MP4 as 360° video, with the boxes of Spherical Video V2. PyAV can hand them on only in a stream copy."""

import mmap
import struct
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

_EQUIRECTANGULAR, _CUBE_MAP, _EQUIRECTANGULAR_TILE = range(3)  # FFmpeg's projections that have a box
_STEREO_MODES = {1: 2, 2: 1}  # side by side and top above bottom: from FFmpeg's number to the box's
# The way to the picture's sample entry, with the bytes that precede each box's children
_TO_SAMPLE_ENTRY = {b"moov": 8, b"trak": 8, b"mdia": 8, b"minf": 8, b"stbl": 8, b"stsd": 16, b"avc1": 86}
_OFFSET_TYPES = {b"stco": ">u4", b"co64": ">u8"}


def sphere_boxes(frame: av.VideoFrame) -> bytes:
    """Empty for a flat picture."""
    if (mapping := frame.side_data.get("SPHERICAL")) is None:
        return b""
    projection, *pose, left, top, right, bottom, padding = struct.unpack_from("4i5I", bytes(mapping))
    if projection == _CUBE_MAP:
        shape = _box(b"cbmp", struct.pack(">3I", 0, 0, padding))
    elif projection in (_EQUIRECTANGULAR, _EQUIRECTANGULAR_TILE):
        shape = _box(b"equi", struct.pack(">5I", 0, top, bottom, left, right))
    else:
        return b""
    stereo = frame.side_data.get("STEREO3D")
    mode = _STEREO_MODES.get(struct.unpack_from("i", bytes(stereo))[0], 0) if stereo else 0
    projected = _box(b"proj", _box(b"prhd", struct.pack(">4i", 0, *pose)) + shape)
    eyes = _box(b"st3d", struct.pack(">IB", 0, mode)) if mode else b""
    return eyes + _box(b"sv3d", _box(b"svhd", bytes(4) + b"vidsum\0") + projected)


def add_to_sample_entry(path: Path, boxes: bytes) -> None:
    """In a file of our own: the index comes first, and its first track is H.264."""
    with path.open("r+b") as file:
        size = path.stat().st_size
        file.truncate(size + len(boxes))
        with mmap.mmap(file.fileno(), 0) as data:
            grown: dict[bytes, tuple[int, int]] = {}
            for kind, start, end in list(_walk(data, 0, size)):
                if kind in _OFFSET_TYPES:  # the media move by as much as the index grows
                    offsets = np.frombuffer(data[start + 16 : end], _OFFSET_TYPES[kind])
                    data[start + 16 : end] = (offsets + len(boxes)).astype(offsets.dtype).tobytes()
                elif kind in _TO_SAMPLE_ENTRY:
                    grown.setdefault(kind, (start, end))
            for start, end in grown.values():
                struct.pack_into(">I", data, start, end - start + len(boxes))
            position = grown[b"avc1"][1]
            data.move(position + len(boxes), position, size - position)
            data[position : position + len(boxes)] = boxes


def _walk(data: mmap.mmap, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    while start < end:
        size, kind = struct.unpack_from(">I4s", data, start)
        yield kind, start, start + size
        if kind in _TO_SAMPLE_ENTRY:
            yield from _walk(data, start + _TO_SAMPLE_ENTRY[kind], start + size)
        if kind == b"moov":
            return
        start += size


def _box(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", 8 + len(body)) + kind + body
