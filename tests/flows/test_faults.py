"""The command on folders, with real servers, workers, crashes and kills."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from tests.flows.runs import assert_equal_to_a_clean_run, finished, rows_of, videos_in
from tests.support.clips import Clip, read_back, write_clip
from tests.support.commands import FAULTS, wait_until, with_faults, with_start_up

pytestmark = pytest.mark.slow
SMALL_MACHINE = """
import psutil
memory = psutil.virtual_memory()._replace(total=2 << 30)
psutil.virtual_memory = lambda: memory
"""


def test_a_crash_a_hang_and_a_glutton_each_cost_their_own_file(tmp_path, home, commands, either_workers):
    source, out = tmp_path / "videos", tmp_path / "out"
    good = videos_in(source, 4)
    for seed, name in enumerate(["segfault.mp4", "hang.mp4", "glutton.mp4"]):
        write_clip(source / name, Clip(seconds=7, first_number=seed))
    (source / "notes.mp4").write_text("not a video")
    env = with_start_up(tmp_path / "faults", FAULTS + SMALL_MACHINE) | either_workers
    result = commands.summarize(source, "--out", out, "--stall-seconds", 6, "--workers", 2, env=env)

    assert result.returncode == 1, result.stderr
    assert "4 done, 0 reused, 4 failed" in result.stdout and str(out) in result.stdout
    assert all("%" in line for line in result.stderr.splitlines()), "only progress"
    errors = rows_of(out).error
    for name, cause in {"segfault": "crashed", "hang": "hung", "glutton": "memory", "notes": "text"}.items():
        assert cause in errors[f"{name}.mp4"]
    assert_equal_to_a_clean_run(out, good, tmp_path / "clean")
    wait_until(lambda: not commands.alive(), 10)
    if either_workers:
        with closing(sqlite3.connect(home / "prefect/prefect.db")) as database:
            states = dict(database.execute("select name, state_type from task_run").fetchall())
        stages = ("extract-features", "select-summary", "render-summary", "write-report")
        assert {states[f"{stage} {video.name}"] for stage in stages for video in good} == {"COMPLETED"}
        assert states["extract-features notes.mp4"] == "FAILED"

    again = commands.summarize(source, "--out", out, "--stall-seconds", 6, env=env)
    assert again.returncode == 1 and "3 known failures skipped" in again.stdout


def test_one_file_alone_survives_a_crash_without_a_server(tmp_path, home, commands):
    video = write_clip(tmp_path / "segfault.mp4")
    result = commands.summarize(video, "--out", tmp_path / "out", env=with_faults(tmp_path / "faults"))
    assert (result.returncode, result.stderr.count("Traceback")) == (1, 0)
    assert "crashed the decoder" in result.stdout
    assert not (home / "prefect").exists()


def test_a_long_video_is_not_taken_for_a_hung_one(tmp_path, home, commands):
    video = write_clip(tmp_path / "long.mp4", Clip(rate=2, seconds=3000, sound=None))
    result = commands.summarize(video, "--out", tmp_path / "out", "--stall-seconds", 3)
    assert result.returncode == 0, result.stdout
    assert rows_of(tmp_path / "out").analyse_seconds.sum() > 3


def test_twenty_kills_at_random_moments_lose_nothing(tmp_path, commands):
    source, out, store = tmp_path / "videos", tmp_path / "out", tmp_path / "store"
    videos, dice = videos_in(source, 40), random.Random(0)
    done, interrupted = {}, 0
    for kill in range(40):  # a run may finish before its kill, and then does not count
        process = commands.start("vidsum", "summarize", source, "--out", out, "--store", store)
        if kill % 4 == 0:
            time.sleep(dice.uniform(0, 2))  # while it starts
        else:
            earlier = set(store.glob("running/*/*.note"))
            wait_until(lambda: set(store.glob("running/*/*.note")) - earlier or process.poll() is not None)  # noqa: B023
            time.sleep(dice.uniform(0, 0.9))
        interrupted += process.poll() is None
        process.kill()
        if kill % 2:
            commands.kill_all()
        wait_until(lambda: not commands.alive(), 30)  # killing the command alone leaves no orphan either
        process.communicate()
        for summary in out.glob("*/summary.json"):
            assert (
                json.loads(summary.read_text())["segments"] and read_back(summary.with_name("summary.mp4"))[0]
            )
        for name in finished(out):
            written = (out / name / "summary.mp4").stat().st_mtime_ns
            assert done.setdefault(name, written) == written, "done twice"
        if interrupted == 20:
            break
        if len(done) > len(videos) - 10:
            videos += [
                write_clip(
                    source / f"more{kill}-{i}.mp4", Clip(first_number=50 + 10 * kill + i % 10, seconds=4)
                )
                for i in range(10)
            ]
    assert interrupted == 20 and done
    result = commands.summarize(source, "--out", out, "--store", store)
    assert result.stdout.startswith(f"{len(videos) - len(done)} done")
    assert f", {len(done)} reused, 0 failed" in result.stdout
    assert_equal_to_a_clean_run(out, videos, tmp_path / "clean")


def test_ctrl_c_stops_with_a_true_manifest_and_no_process_left(tmp_path, commands, either_workers):
    source, out = tmp_path / "videos", tmp_path / "out"
    videos_in(source, 3)
    write_clip(source / "hang.mp4", Clip(seconds=20))
    process = commands.start(
        "vidsum",
        "summarize",
        source,
        "--out",
        out,
        "--workers",
        2,
        env=with_faults(tmp_path / "f") | either_workers,
    )
    wait_until(lambda: len(finished(out)) >= 2)
    os.killpg(process.pid, signal.SIGINT)
    _, stderr = process.communicate(timeout=30)  # the hung video would take minutes
    assert process.returncode == 130 and "Traceback" not in stderr, stderr
    wait_until(lambda: not commands.alive(), 10)
    assert set(rows_of(out).index) == finished(out)


def test_two_runs_at_once_corrupt_nothing(tmp_path, home, commands):
    source, out = tmp_path / "videos", tmp_path / "out"
    videos = videos_in(source, 12)
    runs = [commands.start("vidsum", "summarize", source, "--out", out) for _ in range(2)]
    printed = [run.communicate(timeout=600) for run in runs]
    assert [run.returncode for run in runs] == [0, 0], printed
    assert sum(int(stdout.split()[0]) for stdout, _ in printed) == 12, "each video is done once"
    assert_equal_to_a_clean_run(out, videos, tmp_path / "clean")


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=400k", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("needs the right to mount a file system")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_stops_the_run_and_a_read_only_one_is_refused(tmp_path, commands, small_disk):
    source, out = tmp_path / "videos", small_disk / "out"
    videos = videos_in(source, 10)
    result = commands.summarize(source, "--out", out)
    assert result.returncode in (1, 2) and "Traceback" not in result.stderr
    assert "the disk is full" in result.stdout + result.stderr

    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    result = commands.summarize(source, "--out", out)
    assert result.returncode == 2 and f"cannot write to {out}" in result.stderr

    subprocess.run(["mount", "-o", "remount,rw,size=20m", small_disk], check=True)
    assert commands.summarize(source, "--out", out).returncode == 0
    assert_equal_to_a_clean_run(out, videos, tmp_path / "clean")
