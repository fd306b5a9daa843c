import os

from tests.support.clips import read_back
from vidsum.cli.main import main
from vidsum_core.archive.plan import plan_archive
from vidsum_core.runner.work import work_on
from vidsum_core.settings import ArchiveOptions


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
    [ours], [theirs] = (plan_archive(options).jobs for _ in range(2))
    assert [work_on(job).reused for job in (ours, ours, theirs)] == [False, False, True]
    assert len(archive.rendered) == 1


def test_a_setting_redoes_its_stages_and_leaves_nothing_stale(archive):
    archive.add("a.mp4")
    folder = archive.out / "a.mp4"
    archive.run(keyframes=True)
    [keyframe] = folder.glob("keyframe-00h00m0*s.jpg")
    (folder / "notes.txt").write_text("mine")
    archive.run(keyframes=True, exports="csv")
    assert archive.analysed == archive.rendered == []
    assert keyframe.exists() and (folder / "summary.edl").exists(), "both are still true"
    archive.run(budget="50%")
    assert (archive.analysed, len(archive.rendered)) == ([], 1)
    assert len(read_back(folder / "summary.mp4")[0]) in (24, 25)
    last_made = [path.name for path in folder.glob("summary.*") if path.suffix != ".json"]
    archive.run(video=False, exports="none")
    assert archive.names_in(folder) == {
        "summary.json",
        "index.html",
        "storyboard.jpg",
        "poster.jpg",
        "notes.txt",
        *(f"earlier-{name}" for name in (keyframe.name, *last_made)),
    }


def test_a_video_and_keyframes_stay_while_they_show_the_chosen_parts(archive):
    archive.add("a.mp4")
    archive.run()
    archive.run(video=False, keyframes=True)
    both = archive.names_in("a.mp4")
    assert "summary.mp4" in both and any(name.startswith("keyframe") for name in both)
    archive.run()
    assert archive.rendered == [] and archive.names_in("a.mp4") == both


def test_missing_and_truncated_results_are_made_again(archive):
    archive.add("a.mp4"), archive.add("b.mp4")
    archive.run()
    (archive.out / "a.mp4/summary.mp4").write_bytes(b"")
    (archive.out / "b.mp4/summary.json").unlink()
    (archive.out / "manifest.parquet").unlink()
    assert archive.run().tally.done == 2
    assert len(archive.rendered) == 1 and len(archive.rows()) == 2


def test_a_run_over_a_part_keeps_the_other_rows(archive):
    for name in ("trips/rome.mp4", "trips/raw/x.mp4", "home/cat.MOV"):
        archive.add(name)
    archive.run(include=["*.mov"], video=False)
    archive.run(include=["trips"], exclude=["raw/"], video=False)
    assert list(archive.rows().index) == ["home/cat.MOV", "trips/rome.mp4"]
    plan = archive.run(exclude=[f"{archive.source}/trips/", "*.avi"], budget="50%", video=False).plan
    assert [job.video.name for job in plan.jobs] == ["home/cat.MOV"]
    assert plan.notices == ["the pattern '*.avi' matches no video"]


def test_a_dry_run_tells_what_is_new_and_writes_nothing(archive, home, capsys):
    archive.add("old.mp4")
    archive.run()
    archive.add("new.mp4", 1)
    before = sorted([*archive.out.rglob("*"), *home.rglob("*")])
    assert main(["summarize", str(archive.source), "--out", str(archive.out), "--dry-run"]) == 0
    printed = capsys.readouterr().out
    assert "1 to do, 1 unchanged" in printed and "2 seconds of video" in printed and "new.mp4" in printed
    assert sorted([*archive.out.rglob("*"), *home.rglob("*")]) == before
