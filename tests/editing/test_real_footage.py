from itertools import islice

import av
import numpy as np
import pytest

from benchmarks.edits import splice
from benchmarks.quality import PEOPLE_CLIP, people_and_empty_share, people_versions
from benchmarks.ratings import rated_videos, sparse
from tests.support.scenes import write_scene
from vidsum_core import summarize
from vidsum_core.models.salience import Salience
from vidsum_core.settings import SummaryOptions


def test_the_summary_shows_the_people_and_not_the_empty_room(real_data, tmp_path, as_if_hd):
    for version, path in people_versions(real_data / "videos" / PEOPLE_CLIP, tmp_path).items():
        people, empty_share = people_and_empty_share(summarize(path), version)
        assert people >= 5, version
        assert empty_share <= 0.1, version


@pytest.mark.parametrize("seed", [21, 23])
def test_spliced_edits_are_cut_cleanly(real_data, tmp_path, seed):
    edit = splice(tmp_path / "edit.mp4", sorted((real_data / "videos").iterdir()), 21, seed)
    for budget in ("5%", "15%", "50%"):
        summary = summarize(edit.path, budget)
        assert sum(edit.cuts_found([shot.start_seconds for shot in summary.shots])) >= 19
        assert edit.card_seconds(summary) < 1e-3
        assert edit.stray_edges(summary) == 0
        assert summary.summary_seconds >= 0.85 * summary.budget_seconds


def test_people_in_the_dark_are_still_shown(real_data, tmp_path):
    with av.open(str(real_data / "videos" / PEOPLE_CLIP)) as clip:
        frames = [
            frame.to_ndarray(width=320, height=180, format="rgb24")
            for frame in islice(clip.decode(video=0), 0, None, 5)
        ]
    path = write_scene(
        tmp_path / "dark.mp4", lambda t: frames[round(2 * t)] * (1 if t < 10 else 0.05), 139, crf=12, rate=2
    )
    assert people_and_empty_share(summarize(path), "original")[0] >= 5


@pytest.mark.slow
def test_the_defaults_choose_what_people_would(real_data):
    videos, scorer = rated_videos(real_data / "tvsum", SummaryOptions()), Salience()
    tau, gain, quarters = np.mean(
        [(video.tau(scorer), *video.gain_and_quarters(scorer)) for video in videos], axis=0
    )
    assert tau >= 0.175 and gain >= 0.3 and quarters >= 3
    assert np.mean([video.tau(scorer, sparse(video.features, 0.25)) for video in videos]) >= 0.15


@pytest.mark.slow
def test_so_do_they_when_they_sample_and_copy_as_for_hd(real_data, home, as_if_hd):
    videos, scorer = rated_videos(real_data / "tvsum", SummaryOptions()), Salience()
    tau, gain, quarters = np.mean(
        [(video.tau(scorer), *video.gain_and_quarters(scorer)) for video in videos], axis=0
    )
    assert tau >= 0.175 and gain >= 0.3 and quarters >= 3
