"""An edit as a timeline that points at its sources. It counts at the edit's frame rate."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from vidsum_core.base.urls import source_name
from vidsum_core.editing.edit import Edit, Footage
from vidsum_core.outputs.exports.frames import FrameGrid, title_of
from vidsum_core.outputs.exports.links import media_url
from vidsum_core.outputs.exports.xmeml import linked, picture_format, sound_formats

_EDL_PICTURE_CHANNEL = re.compile(r"^(\d+ +AX +)V    ", re.MULTILINE)


def otio_text(edit: Edit, path_map: Sequence[str]) -> str:
    grid = FrameGrid.native(edit.shown_as)
    timeline = _timeline(edit, grid, float(grid.rate), path_map, lambda footage: footage.info.has_sound)
    # The same text as the `otio_json` adapter gives, without the search for plug-ins.
    return str(otio.core.serialize_json_to_string(timeline))


def edl_text(edit: Edit, path_map: Sequence[str]) -> str:
    grid = FrameGrid.with_timecode(edit.shown_as)
    # The adapter always writes 29.97 as drop-frame. Non-drop timecode counts as the whole rate does.
    rate = float(grid.rate if grid.drop_frame else math.ceil(grid.rate))
    timeline = _timeline(edit, grid, rate, path_map, lambda _: 0)
    # It also writes neither the FCM line nor sound channels, so the header and those are added here.
    header = f"TITLE: {timeline.name}\nFCM: {'DROP' if grid.drop_frame else 'NON-DROP'} FRAME\n\n"
    timeline.name = ""
    for clip in timeline.tracks[0]:
        clip.metadata["cmx_3600"] = {"reel": "AX"}
    events = _adapter("cmx_3600").write_to_string(timeline, rate=rate)
    return header + str(_EDL_PICTURE_CHANNEL.sub(r"\1AA/V ", events) if edit.has_sound else events)


def xml_text(edit: Edit, path_map: Sequence[str]) -> str:
    """Each channel of the sound gets a track of its own, as Final Cut Pro 7 has it."""
    first = edit.parts[0].footage
    grid = FrameGrid.with_timecode(edit.shown_as)
    timeline = _timeline(edit, grid, float(grid.rate), path_map, lambda footage: len(_channels(footage)))
    rate = {"timebase": math.ceil(grid.rate), "ntsc": str(grid.rate.denominator > 1).upper()}
    sequence = {"video": {"format": picture_format(first, rate, is_sequence=True)}}
    if edit.canvas:
        shape = {"anamorphic": "FALSE", "pixelaspectratio": "square", "fielddominance": "none"}
        size = {"width": edit.canvas.width, "height": edit.canvas.height}
        sequence["video"]["format"]["samplecharacteristics"] |= size | shape
    timeline.metadata["fcp_xml"] = {"timecode": {"displayformat": grid.display_format}, "media": sequence}
    for channel, track in enumerate(timeline.tracks):
        for index, (item, part) in enumerate(zip(track, edit.parts, strict=True), 1):
            if isinstance(item, otio.schema.Clip):
                footage, sounds = part.footage, sound_formats(part.footage)
                item.media_reference.metadata["fcp_xml"] = {
                    "timecode": {"displayformat": FrameGrid.at_rate(grid.rate, footage.info).display_format},
                    "media": {"video": picture_format(footage, rate)} | ({"audio": sounds} if sounds else {}),
                }
                # The adapter takes clips that are alike for one clip, so each is told apart by its number.
                item.metadata["fcp_xml"] = {
                    "@id": f"clipitem-{channel * len(track) + index}",
                    "sourcetrack": {"mediatype": track.kind.lower(), "trackindex": max(channel, 1)},
                    **(_channels(footage)[channel - 1] if channel else {}),
                }
    return linked(_adapter("fcp_xml").write_to_string(timeline))


def _channels(footage: Footage) -> list[dict[str, str]]:
    """What is said of each channel's clips. Those that the summary leaves out, such as a dub, are muted."""
    return [
        {"enabled": str(sound.is_heard).upper()}
        | ({"@stereo_pair": str(number)} if sound.channels == 2 else {})
        for number, sound in enumerate(footage.header.sounds, 1)
        for _ in range(sound.channels)
    ]


def _adapter(name: str) -> Any:
    """The library finds and loads an adapter once a process. Calling it directly skips users' hooks."""
    return otio.adapters.from_name(name).module()


def _timeline(
    edit: Edit, first: FrameGrid, rate: float, path_map: Sequence[str], sound_count: Callable[[Footage], int]
) -> Any:
    """A track for the picture, and as many for sound as any source needs. One that needs fewer leaves gaps."""

    def time_range(frames: range) -> Any:
        return TimeRange(RationalTime(frames.start, rate), RationalTime(len(frames), rate))

    timeline = otio.schema.Timeline(title_of(edit), global_start_time=RationalTime(0, rate))
    for number in range(1 + max(sound_count(part.footage) for part in edit.parts)):
        track = otio.schema.Track(f"A{number}" if number else "V1", kind="Audio" if number else "Video")
        for footage, parts in edit.passes():
            grid, source = FrameGrid.at_rate(first.rate, footage.info), str(footage.file)
            end = max(grid.frame_at(footage.duration_seconds), grid.frames_of(parts[-1]).stop)
            for part in parts:
                shown = time_range(grid.frames_of(part))
                media = otio.schema.ExternalReference(
                    media_url(source, path_map), time_range(range(grid.first_frame, end))
                )
                media.name = source_name(source)
                is_there = number <= sound_count(footage)
                track.append(
                    otio.schema.Clip(media.name, media, shown)
                    if is_there
                    else otio.schema.Gap(duration=shown.duration)
                )
        timeline.tracks.append(track)
    return timeline
