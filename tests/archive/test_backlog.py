from types import SimpleNamespace

from vidsum_core.media.source import Stamp
from vidsum_core.runner.backlog import Backlog


def jobs_of(*megabytes):
    videos = [SimpleNamespace(source=str(i), stamp=Stamp(size << 20, "")) for i, size in enumerate(megabytes)]
    return [SimpleNamespace(video=video, is_unidentified=False) for video in videos]


def test_long_videos_go_first_and_alone_and_short_ones_together_until_the_end():
    jobs = jobs_of(*[1] * 200, 70, 900)
    backlog, batches = Backlog(jobs), []
    while backlog:
        batches.append(backlog.take(workers=2))
    assert batches[:2] == [[jobs[-1]], [jobs[-2]]]
    assert (len(batches[2]), len(batches[-1])) == (16, 1)
    assert sorted(int(job.video.source) for batch in batches for job in batch) == list(range(202))


def test_a_video_whose_worker_died_goes_alone_and_not_for_ever():
    backlog = Backlog(jobs_of(*[1] * 100))
    job, tries = backlog.take(workers=1)[0], 0
    while backlog.put_back(job):
        assert backlog.take(workers=1) == [job]
        tries += 1
    assert tries == 7
