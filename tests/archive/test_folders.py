import os

import pytest

from vidsum_core import VidsumError
from vidsum_core.archive.plan import plan_archive
from vidsum_core.settings import ArchiveOptions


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
    assert archive.run().tally.done == len(names) + 1
    assert set(archive.rows().index) == {*names, "caf\\xe9.mp4"}
    assert all({"summary.json", "summary.mp4", "storyboard.jpg"} <= archive.names_in(name) for name in names)
    assert len(archive.analysed) == 1, "they are all copies of one video"
    assert str(archive.run().tally) == f"0 done, {len(names) + 1} reused, 0 failed"


def test_equal_names_under_two_sources_never_share_a_folder(archive):
    first, second = archive.add("x/a.mp4", 1), archive.add("y/a.mp4", 2)
    archive.run(first.parent)
    archive.run(second.parent)
    assert archive.run(second.parent, first.parent, archive.source).tally.reused == 2
    assert archive.rows().path.to_dict() == {"a.mp4": str(first), "a.mp4 (2)": str(second)}


def test_an_archive_in_a_new_place_keeps_its_folders(archive):
    archive.add("a.mp4")
    archive.run()
    moved = archive.source.rename(archive.source.with_name("elsewhere"))
    archive.run(moved)
    assert archive.analysed == archive.rendered == []
    assert archive.rows().path.to_dict() == {"a.mp4": str(moved / "a.mp4")}


def test_the_users_files_are_never_overwritten(archive):
    archive.add("a.mp4"), archive.add("b.mp4")
    (archive.out / "a.mp4").mkdir(parents=True)
    (archive.out / "a.mp4/summary.json").write_text("mine")
    archive.run(video=False)
    (archive.out / "b.mp4/summary.mp4").write_text("mine")
    assert archive.run().tally.failed == []
    assert (
        (archive.out / "a.mp4/summary.json").read_text()
        == (archive.out / "b.mp4/edited-summary.mp4").read_text()
        == "mine"
    )
    assert archive.rows().status.to_dict() == {"a.mp4 (2)": "ok", "b.mp4": "ok"}
    for name in ("manifest.parquet", "index.html"):
        (archive.out / name).write_text("mine")
        with pytest.raises(VidsumError, match=f"{name}.* not written by vidsum"):
            archive.run()


def test_links_that_loop_or_lead_nowhere_are_noted(archive):
    archive.add("trips/a.mp4")
    (archive.source / "trips/back").symlink_to(archive.source)
    (archive.source / "gone.mp4").symlink_to("nowhere")
    (archive.source / "self.mp4").symlink_to("self.mp4")
    run = archive.run(video=False)
    assert run.tally.done == 1
    assert [notice.split(":")[0] for notice in run.plan.notices] == [
        "skipped the link trips/back", "skipped gone.mp4", "skipped self.mp4",
    ]  # fmt: skip


def test_no_name_stops_a_run(archive):
    long = "x" * 251 + ".mp4"
    cyrillic = [os.fsdecode(b"\xe0" * 85 + ending) for ending in (b"1.mp4", b"2.mp4")]
    for name in (
        f"one/{long}",
        f"two/{long}",
        "one/index.html/a.mp4",
        "one/manifest.parquet/a.mp4",
        "one/b.mp4",
    ):
        archive.add(name)
    for name in (*cyrillic, "b.mp4/inner.mp4"):
        archive.add(f"two/{name}")
    sources = archive.source / "one", archive.source / "two"
    assert str(archive.run(*sources, video=False).tally) == "8 done, 0 reused, 0 failed"
    assert str(archive.run(*sources, video=False).tally) == "0 done, 8 reused, 0 failed"
    assert {long, "index.html (2)/a.mp4"} < set(archive.rows().index)


def test_folders_may_nest_deeper_than_calls(archive):
    folders = [archive.add("a.mp4").parent]
    for _ in range(1100):
        folders.append(folders[-1] / "d")
        folders[-1].mkdir()
    deepest = (archive.source / "a.mp4").rename(folders[-1] / "a.mp4")
    try:
        assert (archive.run(video=False).tally.done, archive.run(video=False).tally.reused) == (1, 1)
    finally:  # rmtree recurses too
        deepest.unlink()
        for folder in reversed(folders):
            folder.rmdir()


def test_nothing_is_passed_over_in_silence(archive):
    taken = ["b.264", "c.265", "d.insv", "e.VRO", "f.m2p"]
    for name in (*taken, "raw/g.mp4", "._b.264", "b.lrv"):
        archive.add(name)
    for name in ("1.jpg", "2.JPG", "README"):
        (archive.source / name).touch()
    archive.out = archive.source / "summaries"
    archive.run(exclude=["raw"], include=["b.264"], video=False)
    archive.add("summaries/b.264/mine.mp4")
    plan = plan_archive(ArchiveOptions(source=str(archive.source), out=archive.out, exclude=["raw"]))
    assert [job.video.name for job in plan.jobs] == taken
    assert (
        plan.not_taken
        == "Not taken: 2 .jpg, 1 hidden, 1 with no extension, 1 .lrv, 1 left out by the patterns."
    )
    [notice] = plan.notices
    assert "b.264/mine.mp4: it lies among a video's results" in notice
