"""What editors need in Final Cut Pro 7 XML, and the adapter does not write: formats, channels and links."""

from collections import defaultdict
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from vidsum_core.editing.edit import Footage
from vidsum_core.outputs.exports.frames import coded_size

# The format names a pixel's shape by the video standard that has it, and has no way to state any other.
_HD_PIXELS = {(960, 720): "HD-(960x720)", (1280, 1080): "HD-(1280x1080)", (1440, 1080): "HD-(1440x1080)"}
_SD_PIXELS = {480: "NTSC-601", 486: "NTSC-601", 576: "PAL-601"}
_WIDE_SCREEN = 1.55  # between 4:3 and 16:9


def picture_format(footage: Footage, rate: dict[str, Any], is_sequence: bool = False) -> dict[str, Any]:
    """A sequence whose pixels would have no name gets square ones. A file then leaves the editor to read its own."""
    (width, height), aspect = coded_size(footage), footage.header.pixel_aspect
    standard = _SD_PIXELS.get(height) if width in (704, 720) else None
    is_wide = standard is not None and aspect != 1 and aspect * width / height > _WIDE_SCREEN
    name = "square" if aspect == 1 else standard or _HD_PIXELS.get((width, height))
    if name is None and is_sequence:
        width, height, name = footage.info.width, footage.info.height, "square"
    shape = {"anamorphic": str(is_wide).upper(), "pixelaspectratio": name} if name else {}
    fields = footage.header.first_field or "none"
    return {
        "samplecharacteristics": {
            "rate": rate,
            "width": width,
            "height": height,
            **shape,
            "fielddominance": fields,
        }
    }


def sound_formats(footage: Footage) -> list[dict[str, Any]]:
    """One for each track of the file. Channels are numbered across them all."""
    formats, first = [], 1
    for sound in footage.header.sounds:
        channels = [{"sourcechannel": number} for number in range(first, first + sound.channels)]
        first += sound.channels
        layout = {"layout": "stereo"} if sound.channels == 2 else {}
        characteristics = {"samplecharacteristics": {"samplerate": sound.sample_rate}}
        formats.append(
            {**characteristics, "channelcount": sound.channels, **layout, "audiochannel": channels}
        )
    return formats


def linked(text: str) -> str:
    """Clips that start together move together. Each lists them all, itself too."""
    root = ElementTree.fromstring(text)
    together: dict[str | None, list[tuple[Element, dict[str, object]]]] = defaultdict(list)
    for kind in ("video", "audio"):
        for track_number, track in enumerate(root.iterfind(f".//sequence/media/{kind}/track"), 1):
            for clip_number, clip in enumerate(track.iterfind("clipitem"), 1):
                link = {"linkclipref": clip.get("id"), "mediatype": kind, "trackindex": track_number}
                pair = {"groupindex": group} if (group := clip.attrib.pop("stereo_pair", None)) else {}
                together[clip.findtext("start")].append((clip, {**link, "clipindex": clip_number, **pair}))
    for clips in together.values():
        for clip, _ in clips if len(clips) > 1 else ():
            for _, fields in clips:
                element = SubElement(clip, "link")
                for name, value in fields.items():
                    SubElement(element, name).text = str(value)
    for media in root.iterfind(
        ".//file/media"
    ):  # the adapter sorts by name, and editors write the picture first
        media[:] = sorted(media, key=lambda kind: kind.tag != "video")
    ElementTree.indent(root)
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE xmeml>\n{ElementTree.tostring(root, "unicode")}\n'
    )
