import pytest

from benchmarks.edits import splice
from benchmarks.quality import PEOPLE_CLIP, people_and_empty_share, people_versions
from vidsum_core import summarize


def test_the_summary_shows_the_people_and_not_the_empty_room(real_data, tmp_path):
    for version, path in people_versions(real_data / "videos" / PEOPLE_CLIP, tmp_path).items():
        people, empty_share = people_and_empty_share(summarize(path), version)
        assert people >= 5, version
        assert empty_share <= 0.1, version


@pytest.mark.parametrize("seed", [20, 21])
def test_spliced_edits_are_cut_cleanly(real_data, tmp_path, seed):
    edit = splice(tmp_path / "edit.mp4", sorted((real_data / "videos").iterdir()), 21, seed)
    for budget in ("5%", "15%", "50%"):
        summary = summarize(edit.path, budget)
        assert sum(edit.cuts_found([shot.start_seconds for shot in summary.shots])) >= 19
        assert edit.card_seconds(summary) < 1e-3
        assert edit.stray_edges(summary) == 0
        assert summary.summary_seconds >= 0.85 * summary.budget_seconds
