"""An edit as a timeline that points at its sources. It counts at the first source's frame rate."""

import math
import re
from typing import Any

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from vidsum_core.base.urls import source_name, source_url
from vidsum_core.editing.edit import Edit
from vidsum_core.outputs.exports.frames import FrameGrid

_EDL_PICTURE_CHANNEL = re.compile(r"^(\d+ +AX +)V    ", re.MULTILINE)


def otio_text(edit: Edit) -> str:
    grid = FrameGrid.native(edit.parts[0].footage.info)
    timeline = _timeline(edit, grid, float(grid.rate), edit.has_sound)
    # The same text as the `otio_json` adapter gives, without the search for plug-ins.
    return str(otio.core.serialize_json_to_string(timeline))


def edl_text(edit: Edit) -> str:
    grid = FrameGrid.with_timecode(edit.parts[0].footage.info)
    # The adapter always writes 29.97 as drop-frame. Non-drop timecode counts as the whole rate does.
    rate = float(grid.rate if grid.drop_frame else math.ceil(grid.rate))
    timeline = _timeline(edit, grid, rate, with_sound=False)
    # It also writes neither the FCM line nor sound channels, so the header and those are added here.
    header = f"TITLE: {timeline.name}\nFCM: {'DROP' if grid.drop_frame else 'NON-DROP'} FRAME\n\n"
    timeline.name = ""
    for clip in timeline.tracks[0]:
        clip.metadata["cmx_3600"] = {"reel": "AX"}
    events = _adapter("cmx_3600").write_to_string(timeline, rate=rate)
    return header + str(_EDL_PICTURE_CHANNEL.sub(r"\1AA/V ", events) if edit.has_sound else events)


def xml_text(edit: Edit) -> str:
    info = edit.parts[0].footage.info
    grid = FrameGrid.with_timecode(info)
    timeline = _timeline(edit, grid, float(grid.rate), edit.has_sound)
    timecode = {"displayformat": "DF" if grid.drop_frame else "NDF"}
    picture = {"samplecharacteristics": {"width": info.width, "height": info.height}}
    streams = {"video": picture, "audio": None} if edit.has_sound else {"video": picture}
    timeline.metadata["fcp_xml"] = {"timecode": timecode, "media": {"video": {"format": picture}}}
    for track in timeline.tracks:
        for clip in track:
            clip.media_reference.metadata["fcp_xml"] = {"timecode": timecode, "media": streams}
            # The adapter takes clips that are alike for one clip, so sound must differ from picture.
            clip.metadata["fcp_xml"] = {"sourcetrack": {"mediatype": track.kind.lower(), "trackindex": 1}}
    return str(_adapter("fcp_xml").write_to_string(timeline))


def _adapter(name: str) -> Any:
    """The library finds and loads an adapter once a process. Calling it directly skips users' hooks."""
    return otio.adapters.from_name(name).module()


def _timeline(edit: Edit, first: FrameGrid, rate: float, with_sound: bool) -> Any:
    def time_range(frames: range) -> Any:
        return TimeRange(RationalTime(frames.start, rate), RationalTime(len(frames), rate))

    title = source_name(str(edit.parts[0].footage.file))
    timeline = otio.schema.Timeline(f"Summary of {title}", global_start_time=RationalTime(0, rate))
    for kind in ("Video", "Audio") if with_sound else ("Video",):
        track = otio.schema.Track(f"{kind[0]}1", kind=kind)
        for footage, parts in edit.passes():
            grid, source = FrameGrid.at_rate(first.rate, footage.info), str(footage.file)
            end = max(grid.frame_at(footage.duration_seconds), grid.frames_of(parts[-1]).stop)
            for part in parts:
                media = otio.schema.ExternalReference(
                    source_url(source), time_range(range(grid.first_frame, end))
                )
                media.name = source_name(source)
                track.append(otio.schema.Clip(media.name, media, time_range(grid.frames_of(part))))
        timeline.tracks.append(track)
    return timeline
