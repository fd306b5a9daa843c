"""Folders of videos, and what a run made of them."""

import pandas as pd

from tests.support.clips import Clip, read_back, write_clip
from vidsum_core import Summary, summarize
from vidsum_core.outputs.record import read_record


def videos_in(folder, count, seconds=6):
    return [
        write_clip(folder / f"{seed:02}.mp4", Clip(seconds=seconds, seed=seed, first_number=seed))
        for seed in range(count)
    ]


def rows_of(out):
    return pd.read_parquet(out / "manifest.parquet").set_index("folder")


def finished(out):
    return {path.parent.name for path in out.glob("*/.vidsum.json") if read_record(path.parent).settings_key}


def assert_equal_to_a_clean_run(out, videos, store):
    assert set(rows_of(out).query("status == 'ok'").index) == {video.name for video in videos}
    for video in videos:
        summary = Summary.read(out / video.name / "summary.json")
        assert summary == summarize(video, store=store)
        assert len(read_back(out / video.name / "summary.mp4")[0]) == round(25 * summary.summary_seconds)
    assert not list(out.rglob("*.part"))
