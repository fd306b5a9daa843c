import csv
import io
from fractions import Fraction

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.outputs.exports.samples import AWKWARD_NAMES, edit_of, info_of, summary_of
from vidsum_core.outputs.exports.files import export_files
from vidsum_core.outputs.exports.frames import FrameGrid


def test_only_the_named_formats_are_written():
    assert list(export_files(edit_of(summary_of(), info_of()), ["csv", "edl"])) == [
        "summary.csv",
        "summary.edl",
    ]


def test_chapters_lie_back_to_back_as_ffmpeg_reads_them():
    summary = summary_of([(2, 61.9996), (100, 3700), (4000, 4001.25)], cuts=(0, 5000))
    with av.open(io.BytesIO(export_files(edit_of(summary, info_of()), ["vtt"])["summary.vtt"])) as chapters:
        cues = [(cue.pts, cue.duration, bytes(cue).decode()) for cue in chapters.demux() if cue.size]
    assert cues == [
        (0, 60_000, "0:02 to 1:01 of the source"),
        (60_000, 3_600_000, "1:40 to 1:01:40 of the source"),
        (3_660_000, 1250, "1:06:40 to 1:06:41 of the source"),
    ]


@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_the_table_names_each_part_in_seconds_and_timecode(name):
    summary = summary_of([(0, 1.001), (60.06, 62.062)], cuts=(0, 100), source=f"/videos/{name}")
    info = info_of(frame_rate=Fraction(30000, 1001), start_timecode="01:00:00;00")
    _, second = csv.DictReader(
        io.StringIO(export_files(edit_of(summary, info), ["csv"])["summary.csv"].decode())
    )
    assert second == {
        "video": f"/videos/{name}",
        "part": "2",
        "start_seconds": "60.06",
        "end_seconds": "62.062",
        "score": "0.5",
        "summary_start_seconds": "1.001",
        "start_timecode": "01:01:00;02",
        "end_timecode": "01:01:02;02",
    }


@given(
    st.sampled_from([(24, 1), (25, 1), (60, 1), (24000, 1001), (30000, 1001), (60000, 1001)]),
    st.integers(0, 6_000_000),
)
def test_timecodes_are_those_of_opentimelineio(ratio, frame):
    opentime = pytest.importorskip("opentimelineio.opentime")
    rate = Fraction(*ratio)
    drops = ratio[0] in (30000, 60000)
    expected = opentime.to_timecode(opentime.RationalTime(frame, float(rate)), float(rate), drops)
    assert FrameGrid(rate, drops, 0, 0).timecode(frame) == expected
