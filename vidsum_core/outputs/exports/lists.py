"""An edit as chapters and as a table."""

import csv
import html
import io
from itertools import pairwise

from vidsum_core.base.text import clock, precise_clock, printable
from vidsum_core.base.urls import source_name
from vidsum_core.editing.edit import Edit, Part
from vidsum_core.outputs.exports.frames import FrameGrid

_COLUMNS = "video,part,start_seconds,end_seconds,score,summary_start_seconds,start_timecode,end_timecode"


def vtt_text(edit: Edit) -> str:
    """Chapters of the rendered edit, each named by its place in the source."""

    def name_of(part: Part) -> str:
        return (
            html.escape(printable(source_name(str(part.footage.file))), False)
            if edit.canvas
            else "the source"
        )

    cues = [
        f"{number}\n{_cue_time(start)} --> {_cue_time(end)}\n"
        f"{clock(part.start_seconds)} to {clock(part.end_seconds)} of {name_of(part)}\n"
        for number, (part, (start, end)) in enumerate(
            zip(edit.parts, pairwise(edit.joins_seconds), strict=True), 1
        )
    ]
    return "WEBVTT\n\n" + "\n".join(cues)


def csv_text(edit: Edit) -> str:
    text = io.StringIO()
    text.write(_COLUMNS + "\r\n")
    # A source is absolute, so it cannot start a formula. Quotes keep it whole where ";" separates cells.
    table = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for number, (part, join) in enumerate(zip(edit.parts, edit.joins_seconds, strict=False), 1):
        grid = FrameGrid.with_timecode(part.footage.info)
        frames = grid.frames_of(part)
        figures = [round(value, 6) for value in (part.start_seconds, part.end_seconds, part.score, join)]
        timecodes = map(grid.timecode, (frames.start, frames.stop))
        table.writerow([str(part.footage.file), number, *figures, *timecodes])
    return text.getvalue()


def _cue_time(seconds: float) -> str:
    return ":".join(precise_clock(seconds))
