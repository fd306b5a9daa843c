import pytest

import vidsum_core
from tests.support.clips import Clip, number_in, read_back
from vidsum_core.base.errors import VidsumError
from vidsum_core.datasets.building import plan_dataset
from vidsum_core.datasets.options import DatasetOptions
from vidsum_core.outputs.stored_marks import change_marks, marked_contents

CLIP = Clip(seconds=4, sound=None)


def frames_in(path):
    return [number_in(pixels) for _, pixels in read_back(path)[0]]


def marks_file(folder, *rows):
    (folder / "marks.csv").write_text("\n".join(["video,start,end,score", *rows]))
    return folder / "marks.csv"


def test_marks_bind_outlive_a_rename_and_never_pass_to_other_footage(archive, tmp_path):
    video = archive.add("a.mp4", clip=CLIP)
    run = archive.run(marks=marks_file(tmp_path, "a.mp4,1,3,keep", "a.mp4,2,2.4,drop"))
    kept = [*range(25, 50), *range(60, 75)]
    assert frames_in(archive.out / "a.mp4/summary.mp4") == kept
    assert "exceed the budget in 1 video" in run.notes()[0]
    assert archive.run().tally.reused == 1

    video.rename(video.with_name("b.mp4"))
    archive.add("a.mp4", seed=5, clip=CLIP)
    [(found, labels)] = plan_dataset(
        DatasetOptions(source=str(archive.source), labels=archive.out)
    ).labelled.items()
    assert (found.name, [label.score for label in labels]) == ("b.mp4", [1, 0, 1])
    archive.run()
    assert frames_in(archive.out / "b.mp4/summary.mp4") == kept
    assert len(frames_in(archive.out / "a.mp4/summary.mp4")) <= 15

    [content] = marked_contents(archive.out)
    change_marks(archive.out, content, lambda marks: marks.clear(0, 2))
    assert str(archive.run().tally) == "1 done (1 from stored analysis), 1 reused, 0 failed"
    assert frames_in(archive.out / "b.mp4/summary.mp4") == kept[25:]


def test_marks_from_python_with_no_output_folder(archive, tmp_path):
    with pytest.warns(UserWarning, match="exceed the budget"):
        summary = vidsum_core.summarize(
            archive.add("a.mp4", clip=CLIP), marks=marks_file(tmp_path, "a,1,3,1")
        )
    assert [(part.start_seconds, part.end_seconds) for part in summary.segments] == [(1, 3)]


def test_all_bad_rows_are_named_and_no_mark_is_stored(archive, tmp_path):
    archive.add("a.mp4"), archive.add("b.mp4", seed=1)
    rows = "a.mp4,0,1,keep", "a.mp4,0,1,4", "c.mp4,0,1,keep", "b.mp4,50,60,drop"
    with pytest.raises(VidsumError, match=r"(?s)3 rows.*keep or drop.*no video 'c\.mp4'.*past the end"):
        archive.run(marks=marks_file(tmp_path, *rows))
    with pytest.raises(VidsumError, match="there are no marks in"):
        archive.run(marks=marks_file(tmp_path, "a.mp4,0,1,"))
    assert not marked_contents(archive.out)
