import errno
import os
import threading
import time
from concurrent.futures import Future
from contextlib import nullcontext

import pytest

from tests.support.clips import Clip
from vidsum_core.archive.plan import plan_archive
from vidsum_core.media.source import SourceFile
from vidsum_core.outputs import folder
from vidsum_core.pipeline import analyse
from vidsum_core.runner.local import ThisProcess
from vidsum_core.runner.run import Run, WorkerLostError
from vidsum_core.runner.work import work_on
from vidsum_core.settings import ArchiveOptions


def test_a_lasting_failure_is_tried_once_until_the_file_changes(archive):
    path = archive.add("a.mp4")
    archive.add("good.mp4", 1)
    archive.run()
    path.write_text("no longer a video")
    os.utime(path, (0, 0))
    assert str(archive.run().tally) == "0 done, 1 reused, 1 failed"
    assert archive.analysed == [str(path)]
    assert archive.names_in("a.mp4") == {"error.txt"}
    assert "holds text" in archive.rows().error["a.mp4"]
    assert len(archive.run(budget="20%").tally.failed) == 1 and archive.analysed == []
    archive.run(retry_failed=True)
    assert archive.analysed == [str(path)]
    archive.add("a.mp4")
    assert archive.run().tally.failed == [] and "error.txt" not in archive.names_in("a.mp4")


def test_a_summary_stays_whole_until_its_replacement_is_ready(archive, monkeypatch):
    archive.add("a.avi", clip=Clip("avi", sound=None))
    archive.run(keyframes=True)

    def results():
        return {name: (archive.out / "a.avi" / name).read_bytes() for name in archive.names_in("a.avi")}

    before = results()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder, "encode_edit", lambda *_: throw(KeyboardInterrupt))
        archive.run(budget="50%")
    assert results() == before and archive.run(keyframes=True).tally.reused == 1
    [failure] = archive.run(budget="50%", lossless=True).tally.failed
    assert "no frame times to copy" in failure.error and results().items() > before.items()


def test_a_passing_fault_is_retried(archive, monkeypatch):
    archive.add("a.mp4")
    errors, real = [OSError(errno.EIO, "Input/output error")] * 2, SourceFile.open
    monkeypatch.setattr(SourceFile, "open", lambda self: throw(errors.pop()) if errors else real(self))
    assert archive.run().tally.done == 1 and not errors


@pytest.mark.parametrize("last_work", [lambda job: None, analyse, work_on], ids=["none", "analysis", "all"])
def test_the_tally_does_not_depend_on_when_a_worker_died(archive, last_work):
    class DyingOnce(ThisProcess):
        has_died = False

        def submit(self, batch, guard):
            if self.has_died:
                return super().submit(batch, guard)
            last_work(batch[0])
            self.has_died, lost = True, Future()
            lost.set_exception(WorkerLostError())
            return lost

    def tally(budget):
        plan = plan_archive(ArchiveOptions(source=str(archive.source), out=archive.out, budget=budget))
        return str(Run(plan).work(lambda _: nullcontext(DyingOnce())))

    archive.add("a.mp4")
    assert tally("15%") == "1 done, 0 reused, 0 failed"
    assert tally("50%") == "1 done (1 from stored analysis), 0 failed"


def test_a_source_that_vanishes_fails_alone_and_is_not_remembered(archive):
    path, aside = archive.add("a.mp4"), archive.out.with_name("aside")
    archive.add("b.mp4")
    [failure] = archive.run(before_work=lambda: path.rename(aside)).tally.failed
    assert "vanished" in failure.error
    aside.rename(path)
    assert str(archive.run().tally) == "1 done, 1 reused, 0 failed"


def test_a_file_that_is_still_being_copied_says_so(archive):
    path, done = archive.add("a.mp4"), threading.Event()
    whole = path.read_bytes()

    def copy_slowly():
        with path.open("wb", buffering=0) as file:
            for index in range(len(whole)):
                file.write(whole[index : index + 1])
                done.wait(0.05)

    copier = threading.Thread(target=copy_slowly)
    copier.start()
    time.sleep(0.1)
    try:
        [failure] = archive.run().tally.failed
    finally:
        done.set()
        copier.join()
    assert "being copied" in failure.error
    assert archive.run().tally.done == 1


def throw(error):
    raise error
