"""What a packet's bytes tell without decoding. Containers give one keyframe flag to three different things."""

from __future__ import annotations

import re
from typing import Any

import av

_START_CODE = re.compile(b"\x00\x00\x01")
_H264_SLICE, _H264_IDR = 1, 5
_H264_NOTES, _H264_PARAMETERS = 6, (7, 8)
_HEVC_IDR = (19, 20)


def starts_decoding(packet: av.Packet[av.VideoStream], codec: str) -> bool:
    """A fresh decoder gets a whole picture from this packet. H.264 with intra refresh flags P-frames."""
    if not packet.is_keyframe or codec != "h264":
        return packet.is_keyframe
    for head in _units(packet):
        if head[0] & 0x1F == _H264_SLICE:
            # Exp-Golomb codes: first macroblock 0, then slice type 2 or 7, which both mean intra.
            return head[1] >> 4 == 0b1011 or head[1] == 0b10001000
    return True


def resets_decoding(packet: av.Packet[av.VideoStream], codec: str) -> bool:
    """This keyframe can follow any other picture, so a copied part may begin with it."""
    if codec == "h264":
        return any(head[0] & 0x1F == _H264_IDR for head in _units(packet))
    if codec == "hevc":
        return any(head[0] >> 1 in _HEVC_IDR for head in _units(packet))
    return True


def has_unit_lengths(stream: av.VideoStream) -> bool:
    """Each NAL unit follows its length in four bytes, as in MP4 and Matroska, and not a start code."""
    header, at = stream.codec_context.extradata or b"", 21 if stream.codec_context.name == "hevc" else 4
    return header[:1] == b"\x01" and len(header) > at and header[at] & 3 == 3


def is_whole(packet: av.Packet[av.VideoStream], has_lengths: bool) -> bool:
    """Damage rarely spares the lengths of the units, which must add up to the packet's."""
    if packet.is_corrupt or not has_lengths:
        return not packet.is_corrupt
    data, offset = memoryview(packet), 0
    while offset < len(data) and (length := int.from_bytes(data[offset : offset + 4])):
        offset += 4 + length
    return offset == len(data)


def has_own_headers(packet: av.Packet[av.VideoStream]) -> bool:
    """It brings H.264 parameters that the file's header does not hold."""
    header = packet.stream.codec_context.extradata or b""
    parameters = (unit for unit in _units(packet) if unit[0] & 0x1F in _H264_PARAMETERS)
    return packet.has_sidedata("new_extradata") or any(bytes(unit) not in header for unit in parameters)


def without_notes(packet: av.Packet[av.VideoStream]) -> av.Packet[av.VideoStream]:
    """Of H.264 with unit lengths. Cameras write their settings into such units, and some their GPS position."""
    units = _units(packet)
    kept = [unit for unit in units if unit[0] & 0x1F not in (_H264_NOTES, *_H264_PARAMETERS)]
    if len(kept) == len(units):
        return packet
    bare: av.Packet[Any] = av.Packet(b"".join(len(unit).to_bytes(4) + unit for unit in kept))
    bare.time_base, bare.is_keyframe = packet.time_base, packet.is_keyframe
    bare.pts, bare.dts, bare.duration = packet.pts, packet.dts, packet.duration
    return bare


def _units(packet: av.Packet[av.VideoStream]) -> list[memoryview]:
    """The NAL units of two bytes or more. One that follows a start code runs to the end of the packet."""
    data = memoryview(packet)
    if (packet.stream.codec_context.extradata or b"")[:1] == b"\x01":
        units, offset = [], 4
        while offset < len(data):
            length = int.from_bytes(data[offset - 4 : offset])
            units.append(data[offset : offset + length])
            offset += 4 + length
    else:
        units = [data[match.end() :] for match in _START_CODE.finditer(data)]
    return [unit for unit in units if len(unit) > 1]
