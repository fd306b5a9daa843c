"""The chosen parts as chapters and as a table."""

import csv
import io
from itertools import accumulate, pairwise

from opentimelineio import opentime

from vidsum_core.exports.frames import FrameGrid
from vidsum_core.summary import Summary
from vidsum_core.text import clock, precise_clock
from vidsum_core.video.info import VideoInfo

_COLUMNS = "video,part,start_seconds,end_seconds,score,summary_start_seconds,start_timecode,end_timecode"


def vtt_text(summary: Summary, info: VideoInfo) -> str:
    """Chapters of summary.mp4, each named by its place in the source."""
    cues = [
        f"{number}\n{_cue_time(start)} --> {_cue_time(end)}\n"
        f"{clock(part.start_seconds)} to {clock(part.end_seconds)} of the source\n"
        for number, (part, (start, end)) in enumerate(
            zip(summary.segments, pairwise(_joins_seconds(summary)), strict=True), 1
        )
    ]
    return "WEBVTT\n\n" + "\n".join(cues)


def csv_text(summary: Summary, info: VideoInfo) -> str:
    grid = FrameGrid.with_timecode(info)
    rate = float(grid.rate)
    text = io.StringIO()
    text.write(_COLUMNS + "\r\n")
    # A source is absolute, so it cannot start a formula. Quotes keep it whole where ";" separates cells.
    table = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for number, (part, join) in enumerate(zip(summary.segments, _joins_seconds(summary), strict=False), 1):
        frames = grid.frames_of(part)
        timecodes = [
            opentime.to_timecode(opentime.RationalTime(frame, rate), rate, grid.drop_frame)
            for frame in (frames.start, frames.stop)
        ]
        figures = [round(value, 6) for value in (part.start_seconds, part.end_seconds, part.score, join)]
        table.writerow([summary.source, number, *figures, *timecodes])
    return text.getvalue()


def _joins_seconds(summary: Summary) -> list[float]:
    """Where each part starts in summary.mp4, and where the last one ends."""
    return list(accumulate((part.duration_seconds for part in summary.segments), initial=0.0))


def _cue_time(seconds: float) -> str:
    return ":".join(precise_clock(seconds))
