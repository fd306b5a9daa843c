import pytest

from vidsum_core.archive.plan import plan_archive
from vidsum_core.media.source import SourceFile
from vidsum_core.runner.guard import Guard
from vidsum_core.runner.work import work_on
from vidsum_core.settings import ArchiveOptions

KILLED = "started\n"
CRASHED = KILLED + "Fatal Python error: Segmentation fault\n"
HUNG = KILLED + 'Timeout (0:03:00)!\n  File "packets.py", line 1 in demux\n'
STALLED = KILLED + 'Timeout (0:03:00)!\n  File "source.py", line 1 in content_hash\n'


@pytest.mark.parametrize(
    ("deaths", "is_on_network", "is_lasting"),
    [
        (CRASHED * 2, False, True),
        (HUNG * 2, False, True),
        (HUNG * 2, True, False),
        (STALLED * 2, False, False),
        (KILLED * 2, False, False),
        (KILLED + CRASHED, False, False),
    ],
)
def test_only_a_files_own_fault_is_remembered(
    archive, tmp_path, monkeypatch, deaths, is_on_network, is_lasting
):
    options = ArchiveOptions(source=str(archive.add("a.mp4")), out=archive.out)
    if is_on_network:
        monkeypatch.setattr(SourceFile, "is_on_network", lambda _: True)
    [job], guard = plan_archive(options).jobs, Guard(tmp_path, 180)
    guard._note_path(job).write_text(deaths)
    assert guard.run(job, work_on).row.status == "failed"
    again = plan_archive(options)
    assert (len(again.known_failures), len(again.jobs)) == (is_lasting, not is_lasting)
