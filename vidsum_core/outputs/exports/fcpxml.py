"""An edit as FCPXML 1.10, for today's Final Cut Pro. Times are fractions of a second that fall on frames."""

from collections.abc import Sequence
from fractions import Fraction
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from vidsum_core.base.urls import source_name
from vidsum_core.editing.edit import Edit, Footage
from vidsum_core.outputs.exports.frames import FrameGrid, coded_size, title_of
from vidsum_core.outputs.exports.links import media_url


def fcpxml_text(edit: Edit, path_map: Sequence[str]) -> str:
    shown = edit.shown_as
    grid = FrameGrid.with_timecode(shown)
    root = Element("fcpxml", version="1.10")
    resources = SubElement(root, "resources")
    _add_format(resources, "r0", grid.rate, (shown.width, shown.height))
    project = SubElement(SubElement(root, "event", name="vidsum"), "project", name=title_of(edit))
    sequence = SubElement(project, "sequence", format="r0", tcStart="0s", tcFormat=grid.display_format)
    spine, offset = SubElement(sequence, "spine"), Fraction(0)
    assets: dict[Footage, Element] = {}
    for part in edit.parts:
        footage, own = part.footage, FrameGrid.with_timecode(part.footage.info)
        if footage not in assets:
            assets[footage] = _add_asset(resources, footage, own, path_map)
        asset, frames = assets[footage], own.frames_of(part)
        duration = max(1, round(len(frames) / own.rate * grid.rate)) / grid.rate
        times = {"offset": offset, "start": frames.start / own.rate, "duration": duration}
        names = {"ref": asset.attrib["id"], "name": asset.attrib["name"], "tcFormat": own.display_format}
        SubElement(spine, "asset-clip", names | {name: f"{seconds}s" for name, seconds in times.items()})
        offset += duration
    sequence.set("duration", f"{offset}s")
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE fcpxml>\n{ElementTree.tostring(root, "unicode")}\n'


def _add_format(resources: Element, name: str, rate: Fraction, size: tuple[int, int]) -> Element:
    return SubElement(
        resources, "format", id=name, frameDuration=f"{1 / rate}s", width=str(size[0]), height=str(size[1])
    )


def _add_asset(resources: Element, footage: Footage, grid: FrameGrid, path_map: Sequence[str]) -> Element:
    header, source, format_name = footage.header, str(footage.file), f"r{len(resources)}"
    picture = _add_format(resources, format_name, FrameGrid.native(footage.info).rate, coded_size(footage))
    if header.pixel_aspect != 1:
        picture.attrib |= {
            "paspH": str(header.pixel_aspect.numerator),
            "paspV": str(header.pixel_aspect.denominator),
        }
    if header.first_field:
        picture.set("fieldOrder", f"{header.first_field} first")
    asset = SubElement(
        resources, "asset", id=f"r{len(resources)}", name=source_name(source), format=format_name
    )
    frame_count = max(1, grid.frame_at(footage.duration_seconds) - grid.first_frame)
    asset.attrib |= {"start": f"{grid.first_frame / grid.rate}s", "duration": f"{frame_count / grid.rate}s"}
    asset.set("hasVideo", "1")
    if header.sounds:
        asset.attrib |= {
            "hasAudio": "1",
            "audioSources": str(len(header.sounds)),
            "audioChannels": str(sum(sound.channels for sound in header.sounds)),
            "audioRate": str(header.sounds[0].sample_rate),
        }
    SubElement(asset, "media-rep", kind="original-media", src=media_url(source, path_map))
    return asset
