"""What differs on users' machines: a proxy, spawned workers, a missing library."""

import os
import signal
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.flows.runs import assert_equal_to_a_clean_run, finished, videos_in
from tests.support.clips import Clip, write_clip
from tests.support.commands import dead_proxy, under_prefect, wait_until, with_faults, with_start_up
from vidsum_core import summarize

pytestmark = pytest.mark.slow

AS_ON_MACOS = """
import sys
import urllib.request  # which needs the real macOS if it takes this for one
from vidsum.cli.main import main

if __name__ == "__main__":
    sys.platform = "darwin"
    import vidsum.flows.warm_start
    sys.platform = "linux"
    sys.exit(main())
"""


@pytest.fixture
def videos(tmp_path):
    made = videos_in(tmp_path / "videos", 2)
    summarize(made[0], store=tmp_path / "clean")  # fetches the weights while there is no proxy
    return made


def test_the_command_works_behind_a_proxy_that_is_down(tmp_path, home, commands, videos):
    result = commands.summarize(
        tmp_path / "videos", "--out", tmp_path / "out", env=dead_proxy() | under_prefect(tmp_path)
    )
    assert result.stdout.startswith("2 done, 0 reused, 0 failed"), result.stderr
    with closing(sqlite3.connect(home / "prefect/prefect.db")) as database:
        names = {name for (name,) in database.execute("select name from task_run")}
    assert "write-report 01.mp4" in names, "workers report their tasks over a WebSocket"


def test_a_flow_called_from_python_does_too(tmp_path, home, commands, videos):
    code = "from vidsum.flows.summarize import summarize_archive; print(summarize_archive('videos', 'out'))"
    result = commands.run(sys.executable, "-c", code, cwd=tmp_path, env=dead_proxy())
    assert "2 done, 0 reused, 0 failed" in result.stdout, result.stderr


def test_spawned_workers_do_the_work_outlive_a_crash_and_stop_on_ctrl_c(tmp_path, home, commands, videos):
    source, out = tmp_path / "videos", tmp_path / "out"
    write_clip(source / "segfault.mp4", Clip(seconds=7))
    (tmp_path / "macos.py").write_text(AS_ON_MACOS)
    words = sys.executable, tmp_path / "macos.py", "summarize", source, "--out", out, "--workers", 2
    faults = with_faults(tmp_path / "faults") | under_prefect(tmp_path)
    result = commands.run(*words, env=faults)
    assert "2 done, 0 reused, 1 failed" in result.stdout and "crashed" in result.stdout, result.stderr
    (source / "segfault.mp4").unlink()
    write_clip(source / "hang.mp4", Clip(seconds=20))
    videos.append(write_clip(source / "more.mp4", Clip(seconds=5, first_number=7)))
    process = commands.start(*words, env=faults)
    wait_until(lambda: len(finished(out)) == 3 or process.poll() is not None)
    assert process.poll() is None, process.communicate()
    started = " ".join(word for each in commands.alive() for word in each.cmdline())
    assert "spawn_main" in started and "forkserver" not in started
    os.killpg(process.pid, signal.SIGINT)
    _, stderr = process.communicate(timeout=30)
    assert process.returncode == 130 and "Traceback" not in stderr, stderr
    wait_until(lambda: not commands.alive(), 10)
    assert_equal_to_a_clean_run(out, videos, tmp_path / "clean")


def test_a_library_that_fails_in_a_local_worker_is_named(tmp_path, home, commands, videos, either_workers):
    (broken := tmp_path / "broken").mkdir()
    (broken / "openvino.py").write_text("raise RuntimeError('libtbb.so.12 is missing')")
    result = commands.summarize(
        tmp_path / "videos", "--out", tmp_path / "out", env={"PYTHONPATH": broken} | either_workers
    )
    assert result.returncode == 2 and result.stderr.splitlines()[-1].endswith("libtbb.so.12 is missing")


def test_without_opentimelineio_the_run_says_once_why_there_are_no_timelines(
    tmp_path, home, commands, videos
):
    env = with_start_up(tmp_path / "without", "import sys; sys.modules['opentimelineio'] = None")
    out = tmp_path / "out"
    result = commands.summarize(tmp_path / "videos", "--out", out, env=env)
    assert result.returncode == 0 and (result.stdout + result.stderr).count("OpenTimelineIO") == 1
    assert_equal_to_a_clean_run(out, videos, tmp_path / "clean")
    assert not [path for path in out.rglob("*") if path.suffix in (".otio", ".edl", ".xml")]
    assert ".edl" not in (out / "00.mp4" / "index.html").read_text()
    assert commands.summarize(tmp_path / "videos", "--out", out).returncode == 0
    assert len(list(out.rglob("*.edl"))) == 2, "they come once it is installed"
