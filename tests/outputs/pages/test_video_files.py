import base64
import io
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image

from tests.outputs.exports.samples import edit_of, info_of, summary_of
from tests.outputs.pages.pages import files_of, jpeg_of, page_data
from vidsum_core.base.text import length_clock
from vidsum_core.editing.summary import Span
from vidsum_core.outputs.pages.storyboard import storyboard_jpeg
from vidsum_core.outputs.stills import storyboard_stills
from vidsum_core.store.stills import Still, writing_stills


def page_of(summary, *arguments, **changes):
    return files_of(summary, *arguments, **changes)["index.html"].decode()


def curve_of(page):
    return np.frombuffer(base64.b64decode(page_data(page)["curve"]), np.uint8)


def test_the_page_names_its_model_settings_and_files():
    page = page_of(summary_of(model="models:/vidsum/3"), downloads={"summary.edl": b""})
    for expected in ("models:/vidsum/3", "<dt>budget</dt><dd>25%</dd>", 'href="summary.edl"', "resnet18"):
        assert expected in page
    assert 'href="../../index.html"' in page
    assert 'href="summary.mp4"' in page
    assert 'href="summary.mp4"' not in page_of(summary_of(), has_video=False)


def test_a_partial_video_says_why():
    assert "Only part" not in page_of(summary_of())
    assert "was read:</b> cut at 20 s" in page_of(summary_of(status="partial", problem="cut at 20 s"))


def test_no_text_of_the_users_becomes_markup():
    text = "</script><img src=x onerror=alert(1)>"
    summary = summary_of(source=f"/{text}", model=text, status="partial", problem=text, settings={text: text})
    page = page_of(summary, text)
    assert "<img src=x" not in page
    assert page_data(page)["sources"][0][2] == text.partition("/")[2]


def test_the_curve_peaks_where_the_scores_do():
    scores = np.full(40, 0.3)
    scores[30] = 0.4
    curve = curve_of(page_of(summary_of(), scores=scores))
    assert curve.argmax() / len(curve) == pytest.approx(15 / 20, abs=0.002)
    assert (curve.min(), curve.max()) == (0, 255)


def test_level_scores_give_a_level_curve():
    assert set(curve_of(page_of(summary_of(), scores=np.full(40, 0.3)))) == {128}


def test_the_poster_is_from_the_best_part():
    parts = [Span(start_seconds=t, end_seconds=t + 2, score=s) for t, s in [(0, 0.2), (5, 0.9), (9, 0.4)]]
    stills = [Still(seconds, jpeg_of(colour)) for seconds, colour in [(1, "red"), (5, "blue"), (10, "tan")]]
    assert files_of(summary_of(segments=parts), stills=stills)["poster.jpg"] == stills[1].jpeg


def test_a_summary_of_no_parts_still_has_a_page():
    assert list(files_of(summary_of([]))) == [".vidsum-paths.js", "index.html"]


@pytest.mark.parametrize("size", [(480, 270), (480, 853), (480, 199)])
@pytest.mark.parametrize("count", [1, 7, 120])
def test_the_storyboard_shows_every_still_on_a_sheet_of_modest_size(size, count):
    red, blue = jpeg_of((255, 0, 0), size), jpeg_of((0, 0, 255), size)
    stills = [Still(index, red) for index in range(count - 1)] + [Still(count, blue)]
    sheet = Image.open(io.BytesIO(storyboard_jpeg(stills, "rome.mov", "0:05 of 0:20")))
    assert max(sheet.size) < 3000
    pixels = np.asarray(sheet)
    reds, blues = (((pixels[..., band] > 150) & (pixels[..., 1] < 80)).sum() for band in (0, 2))
    assert reds / blues == pytest.approx(count - 1, rel=0.04)


def test_the_storyboard_of_an_hour_has_a_still_of_every_part(tmp_path):
    times = np.arange(0, 3600, 0.5)
    with writing_stills(tmp_path / "stills") as writer:
        for seconds in times[::4]:
            writer.offer(av.VideoFrame(16, 16, "rgb24"), seconds, 1, 1)
    features = SimpleNamespace(times_seconds=times, directions=np.ones((len(times), 2)))
    analysis = SimpleNamespace(features=features, measures={"sharpness": np.ones(len(times))})
    tracks = SimpleNamespace(analysis=analysis, entry=SimpleNamespace(stills_path=tmp_path / "stills"))
    parts = [(24 * index, 24 * index + (14 if index % 3 else 4)) for index in range(143)]
    stills = storyboard_stills(edit_of(summary_of(parts), info_of()), tracks)
    assert [still.time_seconds // 24 for still in stills] == list(range(143))


@pytest.mark.parametrize(
    ("seconds", "text"), [(0, "0:00"), (0.2, "0:01"), (0.6, "0:01"), (59.5, "1:00"), (61.4, "1:01")]
)
def test_a_length_is_rounded_to_the_nearest_second_but_never_to_nothing(seconds, text):
    assert length_clock(seconds) == text
