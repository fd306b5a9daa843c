"""A scheduler and workers of the user's own, on loopback."""

import os
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from tests.flows.runs import assert_equal_to_a_clean_run, finished, rows_of, videos_in
from tests.support.clips import Clip, write_clip
from tests.support.commands import QUIET, free_port, is_listening, wait_until, with_faults

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster(tmp_path, commands):
    import distributed

    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands.start("dask", "scheduler", "--port", port, *local, **QUIET)
    wait_until(lambda: is_listening(port))
    faults, workers = with_faults(tmp_path / "faults"), []
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        cache = Path.home() / ".cache"  # so that the weights need not be fetched again
        env = {"HOME": tmp_path / name, "VIDSUM_HOME": tmp_path / name, "PREFECT_HOME": tmp_path / name}
        env |= {"XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", cache)} | faults
        workers.append(
            commands.start("dask", "worker", address, *local, env=env, cwd=tmp_path / name, **QUIET)
        )
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        yield address, workers, client


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(tmp_path, home, commands, cluster):
    address, workers, _ = cluster
    source, out = tmp_path / "videos", tmp_path / "out"
    videos = videos_in(source, 16)
    write_clip(source / "segfault.mp4", Clip(seconds=1))
    process = commands.start("vidsum", "summarize", source, "--out", out, "--cluster", address)
    wait_until(lambda: len(finished(out)) >= 3 or process.poll() is not None)
    for doomed in [*psutil.Process(workers[0].pid).children(recursive=True), workers[0]]:
        doomed.kill()
    assert len(finished(out)) < 16
    stdout, stderr = process.communicate(timeout=600)
    assert stdout.startswith("16 done, 0 reused, 1 failed"), stdout + stderr
    assert "crashed" in rows_of(out).error["segfault.mp4"]
    assert_equal_to_a_clean_run(out, videos, tmp_path / "clean")


def test_what_a_worker_cannot_reach_is_reported_at_the_start(tmp_path, home, cluster):
    from vidsum.flows.worker_checks import check_workers
    from vidsum_core import VidsumError
    from vidsum_core.archive.plan import plan_archive
    from vidsum_core.runner.readiness import Readiness
    from vidsum_core.runner.run import Run
    from vidsum_core.settings import ArchiveOptions

    [video] = videos_in(tmp_path / "videos", 1)
    options = ArchiveOptions(source=str(video), out=tmp_path / "out")
    plan = plan_archive(options)
    Run(plan, 60).check_writable()
    nobody = f"http://127.0.0.1:{free_port()}/api"

    def problem(**changes):
        setup = replace(plan.setup, **changes)
        with pytest.raises(VidsumError, match=r"worker tcp://127\.0\.0\.1") as raised:
            check_workers(cluster[2], replace(Readiness.of(plan), setup=setup), {}, nobody)
        return str(raised.value)

    assert "set PREFECT_API_URL" in problem()
    # Each process finds its own folder under this name, as each machine would its own disk.
    own_disk = Path("/proc/self/cwd")
    with chdir(tmp_path):
        assert "cannot write to the output folder" in problem(out=own_disk)
        assert "cannot write to the store" in problem(
            options=plan.setup.options.model_copy(update={"store": own_disk})
        )
    video.unlink()
    assert "cannot read the source" in problem()
    # A worker can import nothing of the tests, as one with another vidsum cannot import what that lacks.
    assert "No module named 'tests': install the same vidsum" in problem(notes=(videos_in,))


def test_a_scheduler_that_is_not_there_is_one_sentence(tmp_path, commands):
    videos_in(tmp_path / "videos", 1)
    result = commands.summarize(
        tmp_path / "videos", "--out", tmp_path / "out", "--cluster", f"127.0.0.1:{free_port()}"
    )
    assert result.returncode == 2
    assert result.stderr.startswith("vidsum: there is no Dask scheduler") and result.stderr.count("\n") == 1
