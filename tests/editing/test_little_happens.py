"""Fixed cameras, slides and dark footage."""

from itertools import islice

import av
import numpy as np
import pytest

from tests.support.scenes import camera, pan, room, shown_seconds, slide, write_scene, written
from vidsum_core import summarize

TROUBLES = {
    "noise": {"noise": 12},
    "dusk": {"dusk": 0.6},
    "clock": {"clock": 19},
    "clock without seconds": {"clock": 16},
    "all of them": {"noise": 8, "dusk": 0.4, "clock": 19},
}


@pytest.mark.parametrize(("seed", "trouble"), list(enumerate(TROUBLES)))
def test_an_empty_view_has_no_activity_and_gives_one_short_part(tmp_path, seed, trouble):
    path = write_scene(tmp_path / "a.mp4", camera(seed, **TROUBLES[trouble]), 30, crf=32, rate=4)
    summary = summarize(path, "50%")
    assert (summary.active_seconds, summary.events, len(summary.segments)) == (0, [], 1)
    assert summary.summary_seconds < 3


@pytest.mark.parametrize(("seed", "trouble"), list(enumerate(TROUBLES))[::2])
def test_rare_events_are_the_whole_summary(tmp_path, seed, trouble):
    events = [(5, 7), (21, 24), (40, 42)]
    path = write_scene(tmp_path / "a.mp4", camera(seed, events, **TROUBLES[trouble]), 50, crf=32, rate=4)
    summary = summarize(path, "50%")
    found = [(event.start_seconds, event.end_seconds) for event in summary.events]
    assert np.array(found) == pytest.approx(np.array(events), abs=0.6)
    assert summary.active_seconds == pytest.approx(7, abs=2)
    assert [shown_seconds(summary, start - 1, end + 0.5) for start, end in events] == pytest.approx(
        [3.5, 4.5, 3.5]
    )
    assert summary.summary_seconds < 7 + 3 * 3
    tight = summarize(path, "6s")
    assert all(shown_seconds(tight, *event) > 0.9 for event in events)


def test_something_slow_is_one_event(tmp_path):
    def creeping(seconds):
        picture = room(3).copy()
        left = round(100 + 0.7 * np.clip(seconds - 10, 0, 15))
        picture[80:90, left : left + 13] = 40
        return picture

    [event] = summarize(write_scene(tmp_path / "a.mp4", creeping, 40, rate=4)).events
    assert (event.start_seconds, event.end_seconds) == pytest.approx((10, 25), abs=2)


@pytest.mark.parametrize("dark", [False, True])
def test_slides_after_a_few_seconds_of_camera_are_content(tmp_path, dark):
    order = [1, 2, 3, 2, 4, 5]
    path = write_scene(
        tmp_path / "a.mp4", lambda t: pan(t) if t < 4 else slide(order[int(t - 4) // 10], dark), 64, rate=4
    )
    assert summarize(path, "100%").summary_seconds == 64
    summary = summarize(path, "30%")
    assert {4, 14, 24, 34, 44, 54} <= {round(shot.start_seconds) for shot in summary.shots}
    assert shown_seconds(summary, 4, 64) > 0.7 * summary.summary_seconds and summary.active_seconds >= 60
    for number in set(order):
        starts = [4 + 10 * index for index, each in enumerate(order) if each == number]
        parts = [
            part
            for part in summary.segments
            if any(part.start_seconds < s + 10 and s < part.end_seconds for s in starts)
        ]
        assert len(parts) <= 1, number


def test_a_terminal_after_a_few_seconds_of_camera_is_content(tmp_path):
    def terminal(seconds):
        lines = [f"$ make step{line} && echo done" for line in range(int(seconds / 3))]
        return written(0 * room(0), "\n".join(lines), (8, 8), 10, "white")

    summary = summarize(
        write_scene(tmp_path / "a.mp4", lambda t: pan(t) if t < 4 else terminal(t), 34, rate=4), "40%"
    )
    assert shown_seconds(summary, 4, 34) > 8


def test_photographs_in_turn_are_no_fixed_camera(tmp_path, real_data):
    with av.open(str(real_data / "videos/tears-of-steel-clip.webm")) as film:
        frames = islice(film.decode(video=0), 0, 6 * 130, 130)
        photos = [frame.to_ndarray(width=320, height=180, format="rgb24") for frame in frames]
    summary = summarize(write_scene(tmp_path / "a.mp4", lambda t: photos[int(t / 8)], 48, rate=4), "100%")
    assert (summary.events, summary.summary_seconds) == ([], 48)
