"""What a keyframe really allows. Containers give one flag to three different things."""

from __future__ import annotations

import re
from collections.abc import Iterator

import av

_START_CODE = re.compile(b"\x00\x00\x01")
_H264_SLICE, _H264_IDR = 1, 5
_HEVC_IDR = (19, 20)


def starts_decoding(packet: av.Packet[av.VideoStream], codec: str) -> bool:
    """A fresh decoder gets a whole picture from this packet. H.264 with intra refresh flags P-frames."""
    if not packet.is_keyframe or codec != "h264":
        return packet.is_keyframe
    for head in _unit_heads(packet):
        if head[0] & 0x1F == _H264_SLICE:
            # Exp-Golomb codes: first macroblock 0, then slice type 2 or 7, which both mean intra.
            return head[1] >> 4 == 0b1011 or head[1] == 0b10001000
    return True


def resets_decoding(packet: av.Packet[av.VideoStream], codec: str) -> bool:
    """This keyframe can follow any other picture, so a copied part may begin with it."""
    if codec == "h264":
        return any(head[0] & 0x1F == _H264_IDR for head in _unit_heads(packet))
    if codec == "hevc":
        return any(head[0] >> 1 in _HEVC_IDR for head in _unit_heads(packet))
    return True


def _unit_heads(packet: av.Packet[av.VideoStream]) -> Iterator[bytes]:
    """The first two bytes of each NAL unit."""
    data = memoryview(packet)
    if (packet.stream.codec_context.extradata or b"")[:1] == b"\x01":  # units carry their length
        offsets, offset = [], 4
        while offset < len(data):
            offsets.append(offset)
            offset += 4 + int.from_bytes(data[offset - 4 : offset])
    else:
        offsets = [match.end() for match in _START_CODE.finditer(data)]
    return (bytes(data[offset : offset + 2]) for offset in offsets if offset + 2 <= len(data))
