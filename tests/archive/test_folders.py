import os

import pytest

from vidsum_core import VidsumError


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
    [failure] = archive.run().tally.failed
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
