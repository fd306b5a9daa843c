"""With the real SigLIP and the smallest Whisper."""

import os
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.support.scenes import SIZE, room, shown_seconds, write_scene
from tests.support.talks import ASIDES, SUBJECT, srt, write_talk
from vidsum.cli.main import main
from vidsum_core import reel, search, summarize
from vidsum_core.base.errors import VidsumError
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.media.source import SourceFile
from vidsum_core.media.subtitles import embedded_subtitles
from vidsum_core.training.fit import fit
from vidsum_core.training.options import TrainingOptions

pytestmark = pytest.mark.slow


@cache
def circle():
    image = Image.new("RGB", SIZE, "white")
    ImageDraw.Draw(image).ellipse((100, 30, 220, 150), "red")
    return np.asarray(image, np.float32)


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """Only the first shows a red circle, from 16 s to 20 s."""
    folder = tmp_path_factory.mktemp("videos")

    def pictures(seconds, first=0):
        picture = circle() if 16 <= seconds < 20 and not first else room(first + int(seconds) // 4)
        return np.roll(picture, round(seconds % 4 * 10), axis=1)

    return write_scene(folder / "a.mp4", pictures, 28), write_scene(
        folder / "b.mp4", lambda s: pictures(s, 9), 12
    )


def test_pictures_are_found_by_words_and_by_example_with_the_sources_away(videos, tmp_path, home):
    out, shares = tmp_path / "out", []
    for video in videos:
        summarize(video, out=out, video=False)
    Image.fromarray(circle().astype(np.uint8)).save(tmp_path / "circle.png")
    away = videos[0].parent.rename(tmp_path / "away")
    try:
        [moment] = search(out, "a red circle", on_progress=shares.append)
    finally:
        away.rename(videos[0].parent)
    assert (moment.source, moment.start_seconds, moment.end_seconds) == (str(videos[0]), 16, 20)
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1)
    assert search(out, "a giraffe", on_progress=pytest.fail) == []
    assert search(out, like=tmp_path / "circle.png")[0].start_seconds == 16
    like = search(out, like=f"{videos[1]}@5")[0]
    assert like.source == str(videos[1]) and like.start_seconds <= 5 < like.end_seconds


def test_a_summary_is_about_its_subject_and_the_track_changes_no_default(videos, tmp_path, home):
    usual = summarize(videos[0], "3s", out=tmp_path, video=False)
    assert not list(home.glob("store/derived/*/*.views-*"))
    assert summarize(videos[0], "3s", out=tmp_path, video=False, index=True) == usual
    assert list(home.glob("store/derived/*/*.views-*"))
    about = summarize(videos[0], "3s", out=tmp_path, video=False, about="a red circle")
    assert shown_seconds(about, 16, 20) > 2.7 and about.subject_seconds == 4
    with pytest.warns(UserWarning, match="'a red circle' appears nowhere"):
        other = summarize(videos[1], "3s", about="a red circle")
    assert other.segments[0].score < about.segments[0].score / 2
    assert summarize(videos[0], "3s", model="siglip").shots != usual.shots
    assert summarize(videos[0], "3s") == usual


def test_a_reel_takes_its_subject_from_the_video_that_has_it(videos):
    clips = reel(videos[0].parent, "3s", about="a red circle").clips
    assert {clip.source for clip in clips} == {str(videos[0])}
    assert all(15.9 < clip.start_seconds < clip.end_seconds < 20.1 for clip in clips)


def test_a_summary_is_about_what_is_said(tmp_path):
    talk = write_talk(tmp_path / "talk.mp4")
    talk.path.with_suffix(".srt").write_text(srt(talk.sentences))
    assert talk.chosen(summarize(talk.path, "8s", about="chocolate cakes")) == ASIDES[1:3]


def test_a_transcript_gives_the_subject_captions_and_phrases_to_find(tmp_path):
    talk, out = write_talk(tmp_path / "talk.mp4", seed=2), tmp_path / "out"
    usual = summarize(talk.path, "15s")
    summary = summarize(talk.path, "15s", out=out, transcribe=True, speech_model="openai/whisper-tiny")
    assert len(chosen := talk.chosen(summary)) >= 3 and set(chosen) <= set(SUBJECT)
    [captions] = embedded_subtitles(SourceFile.of(next(out.glob("*/summary.mp4"))))
    assert captions.language == "eng" and "volcano" in " ".join(cue.text for cue in captions.cues)
    for phrase in ("the library closes", "my brother"):
        found = search(out, phrase, only="speech")[0]
        assert found.start_seconds == pytest.approx(talk.start_of(phrase.capitalize()), abs=1)
    assert summarize(talk.path, "15s") == usual


def test_the_lectures_summary_says_what_it_is_about(real_data, tmp_path):
    path, out = tmp_path / "lecture.mkv", tmp_path / "out"
    inputs = ["-f", "lavfi", "-i", "testsrc=s=160x90:r=5", "-i", real_data / "speech/lecture.webm"]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, "-shortest", "-c:a", "copy", path], check=True)
    summarize(path, "60s", out=out, transcribe=True, speech_model="openai/whisper-tiny")
    [captions] = embedded_subtitles(SourceFile.of(next(out.glob("*/summary.mp4"))))
    text = " ".join(cue.text for cue in captions.cues)
    assert all(
        words in text for words in ("conservation of mechanical energy", "potential energy", "kinetic")
    )


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [(["--about", "a dog"], "--image-text-model"), (["--transcribe"], "--speech-model")],
)
def test_a_model_that_cannot_be_downloaded_stops_the_run_with_the_remedy(videos, tmp_path, flags, remedy):
    words = [
        sys.executable,
        "-m",
        "vidsum.cli",
        "summarize",
        videos[1],
        "--out",
        tmp_path,
        *flags,
        remedy,
        "no/such",
    ]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    assert done.returncode == 2 and "cannot download no/such" in done.stderr and remedy in done.stderr


def test_a_model_of_the_image_text_track_is_trained_and_summarizes(videos, tmp_path, home):
    (tmp_path / "labels.csv").write_text("video,start,end,score\na.mp4,0,28,0\na.mp4,16,20,1\n")
    data, folder = tmp_path / "data.h5", tmp_path / "model"
    words = "dataset", "build", videos[0], "--labels", tmp_path / "labels.csv", "--image-text", "--out", data
    assert main(list(map(str, words))) == 0
    assert main(["evaluate", str(data), "--model", "siglip"]) == 0
    [example] = [video.example() for video in read_dataset(data).videos]
    model = fit([example], [], TrainingOptions(ridge=1))
    model.save(folder)
    assert model.card.settings.inputs == "image-text"
    [part] = summarize(videos[0], model=str(folder), budget="3s", store=tmp_path / "empty").segments
    assert 15 < part.start_seconds < part.end_seconds < 21
    with pytest.raises(VidsumError, match="name it with --image-text-model"):
        summarize(videos[0], model=str(folder), image_text_model="other/siglip")
