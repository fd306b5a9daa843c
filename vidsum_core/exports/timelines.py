"""The chosen parts as a timeline that points at the source."""

import math
import re
from typing import Any

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from vidsum_core.exports.frames import FrameGrid
from vidsum_core.exports.source import source_name, source_url
from vidsum_core.summary import Summary
from vidsum_core.video.info import VideoInfo

_EDL_PICTURE_CHANNEL = re.compile(r"^(\d+ +AX +)V    ", re.MULTILINE)


def otio_text(summary: Summary, info: VideoInfo) -> str:
    grid = FrameGrid.native(info)
    timeline = _timeline(summary, grid, float(grid.rate), info.has_sound)
    # The same text as the `otio_json` adapter gives, without the search for plug-ins.
    return str(otio.core.serialize_json_to_string(timeline))


def edl_text(summary: Summary, info: VideoInfo) -> str:
    grid = FrameGrid.with_timecode(info)
    # The adapter always writes 29.97 as drop-frame. Non-drop timecode counts as the whole rate does.
    rate = float(grid.rate if grid.drop_frame else math.ceil(grid.rate))
    timeline = _timeline(summary, grid, rate, with_sound=False)
    # It also writes neither the FCM line nor sound channels, so the header and those are added here.
    header = f"TITLE: {timeline.name}\nFCM: {'DROP' if grid.drop_frame else 'NON-DROP'} FRAME\n\n"
    if not summary.segments:
        return header
    timeline.name = ""
    for clip in timeline.tracks[0]:
        clip.metadata["cmx_3600"] = {"reel": "AX"}
    events = _adapter("cmx_3600").write_to_string(timeline, rate=rate)
    return header + str(_EDL_PICTURE_CHANNEL.sub(r"\1AA/V ", events) if info.has_sound else events)


def xml_text(summary: Summary, info: VideoInfo) -> str:
    grid = FrameGrid.with_timecode(info)
    timeline = _timeline(summary, grid, float(grid.rate), info.has_sound)
    timecode = {"displayformat": "DF" if grid.drop_frame else "NDF"}
    picture = {"samplecharacteristics": {"width": info.width, "height": info.height}}
    streams = {"video": picture, "audio": None} if info.has_sound else {"video": picture}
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


def _timeline(summary: Summary, grid: FrameGrid, rate: float, with_sound: bool) -> Any:
    def time_range(frames: range) -> Any:
        return TimeRange(RationalTime(frames.start, rate), RationalTime(len(frames), rate))

    name, url = source_name(summary.source), source_url(summary.source)
    parts = [grid.frames_of(segment) for segment in summary.segments]
    end = max([grid.frame_at(summary.duration_seconds), *(part.stop for part in parts)])
    whole = time_range(range(grid.first_frame, end))
    timeline = otio.schema.Timeline(f"Summary of {name}", global_start_time=RationalTime(0, rate))
    for kind in ("Video", "Audio") if with_sound else ("Video",):
        track = otio.schema.Track(f"{kind[0]}1", kind=kind)
        for part in parts:
            media = otio.schema.ExternalReference(url, whole)
            media.name = name
            track.append(otio.schema.Clip(name, media, time_range(part)))
        timeline.tracks.append(track)
    return timeline
