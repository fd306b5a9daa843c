"""Whole runs, with the work done in this process."""

import errno
import json
import os
import threading
import time
from concurrent.futures import Future

import pandas as pd
import pytest

from tests.support.clips import Clip, number_in, read_back, write_clip
from vidsum.cli.main import main
from vidsum_core import Summary, VidsumError, summarize
from vidsum_core.archive import faults, stages
from vidsum_core.archive.plan import plan_archive
from vidsum_core.archive.run import Run
from vidsum_core.archive.video_work import work_on
from vidsum_core.features import extract
from vidsum_core.scoring.choice import choose_model
from vidsum_core.settings import ArchiveOptions
from vidsum_core.video.source import SourceFile

SHORT = Clip(seconds=2, sound=None)


class InProcess:
    count = cores_each = cores_a_machine = 1

    def submit(self, batch, guard):
        future = Future()
        future.set_result([work_on(job) for job in batch])
        return future


@pytest.fixture
def archive(tmp_path, home, monkeypatch):
    monkeypatch.setattr(faults, "_RETRY_DELAYS_SECONDS", (0, 0))

    class Archive:
        source, out = tmp_path / "videos", tmp_path / "out"
        analysed, hashed, rendered = [], [], []

        def add(self, name, seed=0, clip=SHORT):
            made = write_clip(tmp_path / f"made.{clip.suffix}", clip.but(seed=seed))
            (self.source / name).parent.mkdir(parents=True, exist_ok=True)
            return made.replace(self.source / name)

        def run(self, *sources, before_work=lambda: None, **settings):
            for calls in (self.analysed, self.hashed, self.rendered):
                calls.clear()
            options = ArchiveOptions(
                source=[str(s) for s in sources or [self.source]], **{"out": self.out} | settings
            )
            run = Run(plan_archive(options, choose_model("salience", options)), 60)
            before_work()
            run.work(InProcess())
            run.write_manifest()
            return run

        def rows(self):
            return pd.read_parquet(self.out / "manifest.parquet").set_index("folder")

    def spy(owner, name, calls):
        real = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda source, *rest: (calls.append(str(source)), real(source, *rest))[1]
        )

    spy(extract, "extract", Archive.analysed)
    spy(SourceFile, "content_hash", Archive.hashed)
    spy(stages, "encode_parts", Archive.rendered)
    return Archive()


def names_in(folder):
    return {path.name for path in folder.iterdir() if not path.name.startswith(".")}


def test_awkward_names_each_get_their_own_folder(archive):
    names = [
        "A.MP4",
        "a.mp4",
        "a.mov",
        'trips/it\'s "100%": x.mp4',
        "-i.mp4",
        "東京.mp4",
        "{x}%d.mp4",
        "concat:a.mp4",
    ]
    for name in names:
        archive.add(name)
    archive.add(os.fsdecode(b"caf\xe9.mp4"))
    for other in ("._a.mp4", "a.srt", "a.mp4.xmp", ".Trash/a.mp4", "@eaDir/a.mp4"):
        archive.add(other)
    archive.out = archive.source / "summaries"
    assert archive.run().account.done == len(names) + 1
    assert set(archive.rows().index) == {*names, "caf\\xe9.mp4"}
    assert all(
        {"summary.json", "summary.mp4", "storyboard.jpg"} <= names_in(archive.out / name) for name in names
    )
    assert len(archive.analysed) == 1, "they are all copies of one video"
    assert str(archive.run().account) == f"0 done, {len(names) + 1} reused, 0 failed"


def test_equal_names_under_two_sources_never_share_a_folder(archive):
    first, second = archive.add("x/a.mp4", 1), archive.add("y/a.mp4", 2)
    archive.run(first.parent)
    archive.run(second.parent)
    assert archive.run(second.parent, first.parent, archive.source).account.reused == 2
    assert archive.rows().path.to_dict() == {"a.mp4": str(first), "a.mp4 (2)": str(second)}


def test_only_new_work_is_done(archive):
    kept, changed, renamed = (archive.add(f"{name}.mp4", seed) for seed, name in enumerate("abc"))
    archive.run()
    archive.run()
    assert archive.hashed == archive.analysed == archive.rendered == []

    before = changed.stat()
    changed.write_bytes(changed.read_bytes().replace(b"x264", b"y264"))
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    renamed.rename(archive.source / "d.mp4")
    archive.run()
    assert archive.analysed == [str(changed)]
    assert str(kept) not in archive.hashed


def test_a_video_is_done_by_the_run_that_finished_it_however_often_it_is_handed_out(archive):
    options = ArchiveOptions(source=str(archive.add("a.mp4")), out=archive.out)
    [ours], [theirs] = (plan_archive(options, choose_model("salience", options)).jobs for _ in range(2))
    assert [work_on(job).reused for job in (ours, ours, theirs)] == [False, False, True]
    assert len(archive.rendered) == 1


def test_an_archive_in_a_new_place_keeps_its_folders(archive):
    archive.add("a.mp4")
    archive.run()
    moved = archive.source.rename(archive.source.with_name("elsewhere"))
    archive.run(moved)
    assert archive.analysed == archive.rendered == []
    assert archive.rows().path.to_dict() == {"a.mp4": str(moved / "a.mp4")}


def test_a_setting_redoes_its_stages_and_leaves_nothing_stale(archive):
    archive.add("a.mp4")
    folder = archive.out / "a.mp4"
    archive.run(keyframes=True)
    [keyframe] = folder.glob("keyframe-00h00m0*s.jpg")
    (folder / "notes.txt").write_text("mine")
    archive.run(keyframes=True, exports="csv")
    assert archive.analysed == archive.rendered == []
    assert keyframe.exists() and not (folder / "summary.edl").exists()
    archive.run(budget="50%")
    assert (archive.analysed, len(archive.rendered)) == ([], 1)
    assert len(read_back(folder / "summary.mp4")[0]) in (24, 25)
    archive.run(video=False, exports="none")
    assert names_in(folder) == {"summary.json", "index.html", "storyboard.jpg", "poster.jpg", "notes.txt"}


def test_missing_and_truncated_results_are_made_again(archive):
    archive.add("a.mp4"), archive.add("b.mp4")
    archive.run()
    (archive.out / "a.mp4/summary.mp4").write_bytes(b"")
    (archive.out / "b.mp4/summary.json").unlink()
    (archive.out / "manifest.parquet").unlink()
    assert archive.run().account.done == 2
    assert len(archive.rendered) == 1 and len(archive.rows()) == 2


def test_a_run_over_a_part_keeps_the_other_rows(archive):
    for name in ("trips/rome.mp4", "trips/raw/x.mp4", "home/cat.MOV"):
        archive.add(name)
    archive.run(include=["*.mov"], video=False)
    archive.run(include=["trips"], exclude=["raw/"], video=False)
    assert list(archive.rows().index) == ["home/cat.MOV", "trips/rome.mp4"]


def test_the_users_files_are_never_overwritten(archive):
    archive.add("a.mp4"), archive.add("b.mp4")
    (archive.out / "a.mp4").mkdir(parents=True)
    (archive.out / "a.mp4/summary.json").write_text("mine")
    archive.run(video=False)
    (archive.out / "b.mp4/summary.mp4").write_text("mine")
    [failure] = archive.run().account.failed
    assert "vidsum did not write it" in failure.error
    assert (
        (archive.out / "a.mp4/summary.json").read_text()
        == (archive.out / "b.mp4/summary.mp4").read_text()
        == "mine"
    )
    assert archive.rows().status.to_dict() == {"a.mp4 (2)": "ok", "b.mp4": "failed"}
    for name in ("manifest.parquet", "index.html"):
        (archive.out / name).write_text("mine")
        with pytest.raises(VidsumError, match=f"{name}.* not written by vidsum"):
            archive.run()


def test_a_lasting_failure_is_tried_once_until_the_file_changes(archive):
    path = archive.add("a.mp4")
    archive.add("good.mp4", 1)
    archive.run()
    path.write_text("no longer a video")
    os.utime(path, (0, 0))
    assert str(archive.run().account) == "0 done, 1 reused, 1 failed"
    assert archive.analysed == [str(path)]
    assert names_in(archive.out / "a.mp4") == {"error.txt"}
    assert "holds text" in archive.rows().error["a.mp4"]
    assert len(archive.run(budget="20%").account.failed) == 1 and archive.analysed == []
    archive.run(retry_failed=True)
    assert archive.analysed == [str(path)]
    archive.add("a.mp4")
    assert archive.run().account.failed == [] and "error.txt" not in names_in(archive.out / "a.mp4")


def test_a_passing_fault_is_retried(archive, monkeypatch):
    archive.add("a.mp4")
    errors, real = [OSError(errno.EIO, "Input/output error")] * 2, SourceFile.open
    monkeypatch.setattr(SourceFile, "open", lambda self: throw(errors.pop()) if errors else real(self))
    assert archive.run().account.done == 1 and not errors


def test_a_source_that_vanishes_fails_alone_and_is_not_remembered(archive):
    path, aside = archive.add("a.mp4"), archive.out.with_name("aside")
    archive.add("b.mp4")
    [failure] = archive.run(before_work=lambda: path.rename(aside)).account.failed
    assert "vanished" in failure.error
    aside.rename(path)
    assert str(archive.run().account) == "1 done, 1 reused, 0 failed"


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
        [failure] = archive.run().account.failed
    finally:
        done.set()
        copier.join()
    assert "being copied" in failure.error
    assert archive.run().account.done == 1


def test_links_that_loop_or_lead_nowhere_are_noted(archive):
    archive.add("trips/a.mp4")
    (archive.source / "trips/back").symlink_to(archive.source)
    (archive.source / "gone.mp4").symlink_to("nowhere")
    (archive.source / "self.mp4").symlink_to("self.mp4")
    run = archive.run(video=False)
    assert run.account.done == 1
    assert [notice.split(":")[0] for notice in run.plan.notices] == [
        "skipped the link trips/back", "skipped gone.mp4", "skipped self.mp4",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("clip", "name"),
    [
        (Clip(seconds=20), "summary.mp4"),
        (Clip("webm", "libvpx", {"g": "25", "cpu-used": "8"}, sound="libopus"), "summary.mkv"),
    ],
)
def test_a_lossless_summary_holds_the_sources_own_pictures(archive, clip, name):
    path = archive.add(f"a.{clip.suffix}", clip=clip)
    summary = summarize(path, "40%", out=archive.out, lossless=True)
    assert 0.7 * summary.budget_seconds < summary.summary_seconds <= summary.budget_seconds
    frames = read_back(path)[0]
    start = frames[0][0] - Summary.read(archive.out / path.name / "summary.json").shots[0].start_seconds
    named = [
        pixels
        for seconds, pixels in frames
        if any(
            part.start_seconds - 0.015 < seconds - start < part.end_seconds - 0.015
            for part in summary.segments
        )
    ]
    copied = [pixels for _, pixels in read_back(archive.out / path.name / name)[0]]
    assert list(map(number_in, copied)) == list(map(number_in, named))
    assert all((first == second).all() for first, second in zip(copied, named, strict=True))


def test_a_dry_run_tells_what_is_new_and_writes_nothing(archive, home, capsys):
    archive.add("old.mp4")
    archive.run()
    archive.add("new.mp4", 1)
    before = sorted([*archive.out.rglob("*"), *home.rglob("*")])
    assert main(["summarize", str(archive.source), "--out", str(archive.out), "--dry-run"]) == 0
    printed = capsys.readouterr().out
    assert "1 to do, 1 unchanged" in printed and "2.0 s of video" in printed and "new.mp4" in printed
    assert sorted([*archive.out.rglob("*"), *home.rglob("*")]) == before


def test_python_needs_no_output_folder_and_names_mistakes(archive):
    path = archive.add("a.mp4")
    summary = summarize(path, budget="1s")
    assert summary.summary_seconds == pytest.approx(1, abs=0.05) and not archive.out.exists()
    assert {"format_version", "duration_seconds", "shots", "segments", "model"} <= json.loads(
        summary.model_dump_json()
    ).keys()
    for arguments, message in [
        ({"path": archive.source}, "is a folder"),
        ({"path": "nowhere.mp4"}, "there is no file"),
        ({"path": path, "budgte": 1}, "there is no setting 'budgte'"),
        ({"path": path, "model": "adsum-a"}, "has to be trained first"),
    ]:
        with pytest.raises(VidsumError, match=message):
            summarize(**arguments)


def throw(error):
    raise error
