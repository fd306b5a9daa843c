import json

import pytest

from tests.support.clips import Clip, number_in, read_back
from vidsum_core import Summary, VidsumError, summarize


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


def test_python_needs_no_output_folder_and_names_mistakes(archive):
    path = archive.add("a.mp4")
    summary = summarize(path, budget="1s")
    assert summary.summary_seconds == pytest.approx(1, abs=0.05) and not archive.out.exists()
    assert {"format_version", "duration_seconds", "shots", "segments", "model"} <= json.loads(
        summary.model_dump_json()
    ).keys()
    for arguments, message in [
        ({"path": archive.source}, "is a folder"),
        ({"path": [path]}, "takes one video"),
        ({"path": "nowhere.mp4"}, "there is no file"),
        ({"path": path, "budgte": 1}, "there is no setting 'budgte'"),
        ({"path": path, "model": "adsum-a"}, "has to be trained first"),
    ]:
        with pytest.raises(VidsumError, match=message):
            summarize(**arguments)
