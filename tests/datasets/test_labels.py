from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidsum_core.archive.labels import Label, frame_ratings, misplaced, read_labels, score_range
from vidsum_core.base.cells import NumberStyle
from vidsum_core.base.errors import VidsumError

HEADER = "video,start,end,score\n"


def read(tmp_path, content):
    (tmp_path / "labels.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return [
        (label.video, label.start_seconds, label.end_seconds, label.score)
        for label in read_labels(tmp_path / "labels.csv")
    ]


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "Café.mp4,75.5,1250,0.5\n",
        "\ufeffsep=;\r\nVideo;Start;End;Score\r\nCafé.mp4;75,5;1.250;0,5\r\n;;;\r\nTotal;75,5;1.250;0,5",
        'My labels,,,\n\n Score , Notes, End (s), Start time, File name\n50%,"a, b","1,250",75.5 s,Café.mp4',
        (HEADER + "Café.mp4,1:15.5,0:20:50,.5\n").replace(",", "\t").encode("utf-16"),
        (HEADER + "Café.mp4,1m15.5s,12:20:50 AM,5E-1\n").encode("cp1252"),
        HEADER
        + "# first pass\nother.mp4,1,2,\n"
        + HEADER
        + 'Café.mp4,"00:01:15,500",20:50,0.5\rother.mp4,,,',
    ],
)
def test_spellings_give_the_same_label(tmp_path, content):
    assert read(tmp_path, content) == [("Café.mp4", 75.5, 1250, 0.5)]


def test_what_a_page_saves_is_read_back(tmp_path):
    assert read(tmp_path, HEADER + '"\'=a.mp4",1.234,12.345,1\r\n') == [("=a.mp4", 1.234, 12.345, 1)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a.mp4,5,4,1", "end '4' must come after start '5'"),
        ("a.mp4,-1,4,1", "start '-1' is not a time"),
        ("a.mp4,1:75,4,1", "start '1:75' is not a time"),
        ("a.mp4,0,00:01:02:12,1", "end '00:01:02:12' is not a time"),
        ("a.mp4,0,4,great", "score 'great' is not a number"),
        ("a.mp4,0,4,nan", "score 'nan' is not a number"),
        (",0,4,1", "video is empty"),
        ("a.mp4;0;4;1", "it has too few cells"),
        ('a.mp4,0,"1,250",1', "end '1,250' can be read two ways: write 1250 or 1.2500"),
        ("a.mp4,0,4,0,5", "it has more cells than the header"),
        ('"a.mp4,0,4,1\na.mp4,4,8,1\na.mp4,8,9,1', "a quote is not closed"),
    ],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, row, message):
    with pytest.raises(VidsumError, match=f"^labels.csv line 5: {message}"):
        read(tmp_path, f"Title\n{HEADER}a.mp4,0,1,1\n\n{row}\n")


def test_bad_rows_are_named_together(tmp_path):
    with pytest.raises(VidsumError, match=r"(?s)12 rows need correcting.*line 2:.*line 13:"):
        read(tmp_path, HEADER + "a.mp4,5,4,1\n" * 12)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("a.mp4,0,1,1", "add the row video,start,end,score"),
        ("video,start (ms),end (ms),score", "should be in seconds"),
        ("video,start,end,score,score", "2 columns could be score"),
    ],
)
def test_an_unclear_header_is_refused(tmp_path, header, message):
    with pytest.raises(VidsumError, match=message):
        read(tmp_path, header + "\na.mp4,0,1,1\n")


@given(st.integers(0, 10**8))
def test_clock_times_equal_seconds(milliseconds):
    minutes, seconds = divmod(milliseconds / 1000, 60)
    for text in (
        f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}",
        f"{minutes:.0f}:{seconds:06.3f}",
    ):
        assert NumberStyle([]).seconds(text, "start") == pytest.approx(milliseconds / 1000)


@given(st.text("0123456789:.,-+e hmsap%", max_size=10))
def test_any_cell_gives_a_time_or_a_message(cell):
    with suppress(VidsumError):
        assert 0 <= NumberStyle([cell]).seconds(cell, "start") < np.inf


def label(start, end, score, annotator=""):
    return Label("a.mp4", start, end, score, annotator, f"line {start}")


def test_a_shorter_row_is_an_exception_to_a_longer_one_and_the_rest_stays_unlabelled():
    labels = [label(1, 2, 1, "Ann"), label(0, 4, 0, "ann"), label(3, 5, 1, "Bo")]
    ratings, overriding = frame_ratings(labels, 6, 1)
    np.testing.assert_equal(ratings, [[0, 1, 0, 0, np.nan, np.nan], [np.nan] * 3 + [1, 1, np.nan]])
    assert overriding == ["line 1"]


def test_times_that_a_spreadsheet_changed_are_caught():
    problems = misplaced([label(0, 101, 1), label(0, 5400, 1), label(0.0001, 0.0002, 1)], 100, 30)
    assert len(problems) == 2
    assert "write 1:30 as 0:01:30" in problems[0]
    assert "fractions of a day" in problems[1]


def test_scores_are_rescaled_only_if_they_must_be():
    assert score_range([0.2, 0.7]) == (0, 1)
    assert score_range([1, 5, 3]) == (1, 5)
    with pytest.raises(VidsumError, match="--rest-score"):
        score_range([1, 1])
