"""Everyday changes to an archive and its results: nothing of the user's is lost, and the list stays true."""

import os
import shutil

import pytest

from vidsum.cli.main import main
from vidsum_core import Summary


def edit_in_place(path):
    """As when one timecode is corrected: the size stays."""
    edited = path.read_bytes().replace(b"00:00:0", b"00:00:5", 1)
    assert edited != path.read_bytes()
    path.write_bytes(edited)
    return edited


def test_an_edited_result_stays_and_makes_way_only_for_something_new(archive):
    source = archive.add("a.mp4")
    archive.run()
    edl = archive.out / "a.mp4/summary.edl"
    edited = edit_in_place(edl)
    run = archive.run()
    assert run.tally.reused == 1 and edl.read_bytes() == edited
    assert run.notes() == ["you have changed 1 file, which vidsum leaves alone: a.mp4/summary.edl"]
    os.utime(source)
    assert archive.run(redo=True).tally.done == 1 and edl.read_bytes() == edited
    [note] = archive.run(budget="50%").notes()
    assert "a.mp4/edited-summary.edl" in note
    assert edl.with_name("edited-summary.edl").read_bytes() == edited != edl.read_bytes()


def test_an_edit_is_seen_even_if_its_time_is_put_back(archive):
    archive.add("a.mp4")
    archive.run()
    edl = archive.out / "a.mp4/summary.edl"
    before, edited = edl.stat(), edit_in_place(edl)
    os.utime(edl, ns=(before.st_atime_ns, before.st_mtime_ns))
    archive.run(budget="50%")
    assert edl.with_name("edited-summary.edl").read_bytes() == edited


def test_an_edited_page_of_all_videos_is_kept(archive):
    archive.add("a.mp4")
    archive.run()
    mine = (archive.out / "index.html").read_text() + "<p>Mine</p>"
    (archive.out / "index.html").write_text(mine)
    archive.add("b.mp4")
    assert "edited-index.html" in archive.run().notes()[0]
    assert (archive.out / "edited-index.html").read_text() == mine


def test_a_copy_of_the_output_folder_is_not_taken_for_edits(archive):
    archive.add("a.mp4")
    archive.run()
    archive.out = shutil.copytree(archive.out, archive.out.with_name("copy"), copy_function=shutil.copy)
    first, second = archive.run(), archive.run()
    assert (first.tally.reused, first.notes()) == (1, [])
    assert (len(first.plan.copied), second.plan.copied) == (1, [])
    assert archive.run(budget="50%").notes() == []


@pytest.mark.parametrize("is_truncated", [False, True])
def test_other_footage_under_an_old_name_sets_the_results_aside_until_the_old_comes_back(
    archive, is_truncated
):
    path = archive.add("GOPR0001.mp4")
    archive.run()
    footage, video = path.read_bytes(), (archive.out / "GOPR0001.mp4/summary.mp4").read_bytes()
    path.write_bytes(b"") if is_truncated else archive.add("GOPR0001.mp4", 1)
    os.utime(path, (0, 0))
    assert "GOPR0001.mp4 (earlier)" in archive.run().notes()[0]
    assert (archive.out / "GOPR0001.mp4 (earlier)/summary.mp4").read_bytes() == video
    assert archive.rows()[["status", "source_gone"]].to_numpy().tolist() == [
        ["failed" if is_truncated else "ok", False],
        ["ok", True],
    ]
    path.write_bytes(footage)
    archive.run()
    assert archive.analysed == archive.rendered == []
    assert (archive.out / "GOPR0001.mp4/summary.mp4").read_bytes() == video
    assert len(archive.rows()) == 2 - is_truncated


def test_footage_that_is_replaced_after_planning_leaves_the_results_whole(archive):
    archive.add("a.mp4")
    archive.run()
    video = (archive.out / "a.mp4/summary.mp4").read_bytes()
    [failure] = archive.run(budget="50%", before_work=lambda: archive.add("a.mp4", 1)).tally.failed
    assert "run again" in failure.error
    archive.run(budget="50%")
    assert (archive.out / "a.mp4 (earlier)/summary.mp4").read_bytes() == video
    assert archive.rows().status.tolist() == ["ok", "ok"]


def test_a_dry_run_lists_what_would_be_replaced_and_what_is_not_made_again_is_kept(archive, capsys):
    archive.add("a.mp4")
    archive.run()
    video = (archive.out / "a.mp4/summary.mp4").read_bytes()
    main(
        [
            "summarize",
            str(archive.source),
            "--out",
            str(archive.out),
            "--budget",
            "50%",
            "--no-video",
            "--dry-run",
        ]
    )
    assert "Would replace:\n  a.mp4: the summary; summary.mp4 set aside" in capsys.readouterr().out
    [note] = archive.run(budget="50%", video=False).notes()
    assert "a.mp4/earlier-summary.mp4" in note
    assert (archive.out / "a.mp4/earlier-summary.mp4").read_bytes() == video


def test_results_follow_a_renamed_video(archive):
    path = archive.add("trips/a.mp4")
    archive.run()
    (archive.out / "trips/a.mp4/notes.txt").write_text("mine")
    renamed = path.rename(archive.source / "b.mp4")
    assert archive.run().notes() == archive.analysed == archive.rendered == []
    assert archive.rows().path.to_dict() == {"b.mp4": str(renamed)}
    assert renamed.as_uri() in (archive.out / "b.mp4/summary.otio").read_text()
    assert "notes.txt" in archive.names_in("b.mp4") and not (archive.out / "trips").exists()


def test_two_videos_that_swap_names_swap_results(archive):
    first, second = archive.add("a.mp4"), archive.add("b.mp4", 1)
    archive.run()
    before = archive.rows().content.tolist()
    spare = first.rename(archive.source / "spare")
    second.rename(first), spare.rename(second)
    assert archive.run().notes() == archive.rendered == []
    assert archive.rows().content.tolist() == before[::-1]


def test_a_moved_archive_is_read_once_and_not_while_planning(archive):
    archive.add("a.mp4"), archive.add("b.mp4", 1)
    archive.run()
    moved, while_planning = archive.source.rename(archive.source.with_name("elsewhere")), []
    archive.run(moved, before_work=lambda: while_planning.extend(archive.hashed))
    assert while_planning == [] and sorted(archive.hashed) == [str(moved / "a.mp4"), str(moved / "b.mp4")]
    assert Summary.read(archive.out / "a.mp4/summary.json").source == str(moved / "a.mp4")


def test_the_list_shows_copies_and_gone_sources_and_drops_deleted_results(archive):
    original, gone = archive.add("a.mp4"), archive.add(os.fsdecode(b"caf\xe9.mp4"), 1)
    shutil.copy(original, archive.source / "a copy.mp4")
    archive.add("deleted.mp4", 2)
    archive.run(video=False)
    shutil.rmtree(archive.out / "deleted.mp4")
    archive.run(original, video=False)
    assert archive.rows().duplicate_of.dropna().to_dict() == {"a copy.mp4": str(original)}
    assert archive.rows().source_gone.tolist() == [False] * 3
    gone.unlink(), original.unlink()
    archive.run(exclude=["deleted.mp4"], video=False)
    assert archive.rows().source_gone.to_dict() == {"a copy.mp4": False, "a.mp4": True, "caf\\xe9.mp4": True}
    assert archive.rows().duplicate_of.isna().all()


def test_a_lost_manifest_is_rebuilt_from_the_folders(archive):
    kept, gone = archive.add("a.mp4"), archive.add("trips/b.mp4", 1)
    archive.run(video=False)
    gone.unlink()
    archive.run(video=False)
    before = archive.rows()
    shutil.copytree(archive.out / "a.mp4", archive.out / "my backup")
    (archive.out / "manifest.parquet").unlink()
    assert archive.run(kept, video=False).tally.reused == 1
    assert archive.rows().equals(before)


def test_a_run_with_nothing_new_writes_nothing(archive):
    shutil.copy(archive.add("a.mp4"), archive.source / "b.mp4")
    gone = archive.add("c.mp4", 1)
    (archive.source / "bad.mp4").write_text("text")
    os.utime(archive.source / "bad.mp4", (0, 0))
    archive.run(video=False)
    gone.unlink(), archive.add("b.mp4", 2)
    archive.run(video=False)
    plan = archive.run(video=False).plan
    assert (plan.jobs, plan.unlisted) == ([], {})


def test_no_page_names_the_users_folders(archive, tmp_path):
    archive.add("trips/a.mp4")
    vanishing = archive.add("my clips/b.mp4", 1)
    [failure] = archive.run(before_work=vanishing.unlink, store=tmp_path / "my store").tally.failed
    assert str(tmp_path) in failure.error
    pages = list(archive.out.rglob("*.html"))
    assert len(pages) == 2 and not any(tmp_path.name in page.read_text() for page in pages)
