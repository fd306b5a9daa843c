"""From videos, through `vidsum summarize` and a browser, to an editor's timeline."""

import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import av
import numpy as np
import opentimelineio as otio
import pytest
from playwright.sync_api import expect

from tests.outputs.exports.samples import AWKWARD_NAMES
from tests.outputs.pages.browsing import click_timeline, shown
from vidsum_core.editing.summary import Summary

pytestmark = pytest.mark.slow

RATE = Fraction(30000, 1001)
TIMECODE, FRAMES_BEFORE_TIMECODE = "01:00:00;00", 107_892


def vidsum(*words):
    subprocess.run([sys.executable, "-m", "vidsum.cli", *map(str, words)], check=True)


def write_video(path, seed):
    """Six still shots of 120 frames."""
    random = np.random.default_rng(seed)
    with av.open(path, "w") as container:
        container.metadata["timecode"] = TIMECODE
        stream = container.add_stream("libx264", RATE, width=128, height=72, pix_fmt="yuv420p")
        for _ in range(6):
            picture = random.integers(0, 256, (9, 16, 3), np.uint8).repeat(8, axis=0).repeat(8, axis=1)
            for _ in range(120):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())


def path_of(url):
    return Path(url2pathname(urlsplit(url).path))


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    for seed, name in enumerate(AWKWARD_NAMES):
        write_video(folder / name, seed)
    return folder


@pytest.fixture(scope="module")
def out(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    vidsum("summarize", archive, "--out", folder, "--budget", "30%", "--workers", "1")
    return folder


def test_a_person_watches_each_summary_and_saves_its_files(page, archive, out):
    page.goto((out / "index.html").as_uri())
    for name in AWKWARD_NAMES:
        summary = Summary.read(out / name / "summary.json")
        card = page.locator(".card").filter(has=page.get_by_role("heading", name=name, exact=True))
        expect(card.locator("img")).not_to_have_js_property("naturalWidth", 0)
        card.click()
        expect(page.locator("h1")).to_have_text(name)
        links = page.eval_on_selector_all("a:not(#skip)", "links => links.map((link) => link.href)")
        assert len(links) == 10
        assert all(path_of(link).is_file() for link in links)

        page.keyboard.press("Space")
        page.wait_for_function("player.currentTime > 0.2")
        page.keyboard.press("Space")
        last = summary.segments[-1]
        click_timeline(page, (last.end_seconds - 1) / summary.duration_seconds)
        assert shown(page) == ("summary.mp4", pytest.approx(summary.summary_seconds - 1, abs=0.11))
        page.keyboard.press("s")
        assert shown(page)[1] == pytest.approx(last.end_seconds - 1, abs=0.11)
        assert path_of(page.evaluate("player.currentSrc")) == archive / name

        for link in page.locator(".files a").all()[1:]:
            with page.expect_download() as download:
                link.click()
            file = link.inner_text()
            assert download.value.path().read_bytes() == (out / name / file).read_bytes()
            assert re.sub(r"\W|_", "", download.value.suggested_filename) == re.sub(
                r"\W", "", name[:-4] + file
            )
        page.get_by_role("link", name="All videos").click()


@pytest.mark.parametrize("name", AWKWARD_NAMES)
@pytest.mark.parametrize(("suffix", "arguments"), [("otio", {}), ("xml", {}), ("edl", {"rate": float(RATE)})])
def test_each_timeline_holds_the_frames_that_the_summary_names(archive, out, name, suffix, arguments):
    with av.open(archive / name) as container:
        times = [frame.time for frame in container.decode(video=0)]
    expected = [
        [index for index, time in enumerate(times) if part.start_seconds <= time + 1e-5 < part.end_seconds]
        for part in Summary.read(out / name / "summary.json").segments
    ]
    clips = otio.adapters.read_from_file(str(out / name / f"summary.{suffix}"), **arguments).tracks[0]
    found = []
    for clip in clips:
        first = round(clip.source_range.start_time.value) - FRAMES_BEFORE_TIMECODE
        found.append(list(range(first, first + round(clip.duration().value))))
        assert path_of(clip.media_reference.target_url) == archive / name
    assert found == expected != []
