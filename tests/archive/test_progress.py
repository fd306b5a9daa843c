from itertools import pairwise

import pytest

from tests.support.clips import Clip
from vidsum_core.archive.plan import plan_archive
from vidsum_core.runner import progress
from vidsum_core.runner.guard import Guard
from vidsum_core.runner.work import work_on
from vidsum_core.settings import ArchiveOptions


@pytest.fixture
def shares_of(archive, tmp_path, monkeypatch):
    """Every share that the run could read while one video is worked on."""
    archive.add("a.mp4", clip=Clip(seconds=20, sound=None))
    monkeypatch.setattr(progress, "_WRITE_SECONDS", -1)
    shares, write = [], progress.VideoProgress._write
    monkeypatch.setattr(
        progress.VideoProgress,
        "_write",
        lambda self, share: (write(self, share), shares.append(self.share())),
    )

    def work(**settings):
        shares.clear()
        options = ArchiveOptions(source=[str(archive.source)], out=archive.out, **settings)
        [job] = plan_archive(options).jobs
        assert Guard(tmp_path, 60).run(job, work_on).row.status == "ok"
        return [0, *shares]

    return work


def largest_step(shares):
    assert shares == sorted(shares) and shares[-1] == 1
    return max(later - earlier for earlier, later in pairwise(shares))


def test_progress_moves_in_small_steps_whichever_stages_have_work(shares_of):
    assert largest_step(shares_of()) < 0.1
    assert largest_step(shares_of(budget="30%")) < 0.1  # encoding alone
    assert largest_step(shares_of(sampling="4", video=False)) < 0.1  # analysis alone
