"""A person edits through the real command, in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

import vidsum_core
from tests.editor.firefox import firefox_tab
from tests.outputs.pages.browsing import click_timeline, is_wider_than_the_screen, shown
from tests.support.clips import Clip, number_in, read_back, write_clip
from tests.support.commands import wait_until
from vidsum_core.editing.summary import Summary

pytestmark = pytest.mark.slow

RATE = 25
_PIXELS = """(() => {
  const pen = new OffscreenCanvas(24, 12).getContext("2d");
  pen.drawImage(player, 0, 0, 24, 12);
  return [...pen.getImageData(0, 0, 24, 12).data];
})()"""


@pytest.fixture
def page(browser, complaints):
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(30_000)
        context.on("weberror", lambda error: complaints.append(str(error.error)))
        yield context.new_page()


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, commands, tmp_path):
    if request.param == "chromium":
        yield request.getfixturevalue("page")
    else:
        with firefox_tab(commands, tmp_path / "profile") as firefox:
            yield firefox


def until(tab, condition, seconds=20):
    wait_until(lambda: tab.evaluate(condition), seconds, condition, 0.1)


def point_at(tab, selector, share=0.5, further_px=0):
    box = tab.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
    tab.mouse.move(box["x"] + share * box["width"] + further_px, box["bottom"] - 10)


def click(tab, selector, share=0.5):
    point_at(tab, selector, share)
    tab.mouse.down()
    tab.mouse.up()


def go_to_frame(tab, number, of_seconds, within=0):
    """Click in the middle of a frame, and wait until it is on show."""
    click(tab, "#timeline", (number + 0.5) / RATE / of_seconds)
    until(tab, "player.readyState >= 2 && !player.seeking && !player.matches('.loading')")
    wait_until(lambda: abs(shown_frame(tab) - number) <= within, 10, f"frame {number}", 0.1)


def shown_frame(tab):
    pixels = np.reshape(tab.evaluate(_PIXELS), (12, 24, 4))[..., :3]
    return number_in(pixels) if pixels.any() else -1


def press(tab, keys):
    for key in keys:
        tab.keyboard.press(key)
    until(tab, "saved.textContent === 'Saved'")


def frames_of(video):
    return [number_in(pixels) for _, pixels in read_back(video)[0]]


def test_an_edit_outlives_a_restart_and_is_exactly_what_is_rendered(tab, start_server, out):
    address, stop = start_server(out)
    tab.goto(f"{address}pages/rome.mp4/index.html")
    click(tab, "#budget")
    tab.evaluate("budget.select()")
    press(tab, ["1", "s", "Enter"])
    for seconds, keys in [
        (1.02, "i"),
        (2.5, "ok"),
        (8.02, "i"),
        (10.02, "ok"),
        (8.82, "i"),
        (9.18, "od"),
        (5, "i"),
        (6, "ok"),
    ]:
        click(tab, "#timeline", seconds / 12)
        press(tab, keys)
    click(tab, "#undo")
    until(tab, "!redo.disabled")
    click(tab, "#timeline", 2 / 12)
    point_at(tab, ".grip:last-child", 0, 5)
    tab.mouse.down()
    point_at(tab, "#timeline", 3.5 / 12, 5)
    tab.mouse.up()
    until(tab, "document.getElementById('length').textContent === '0:04'")
    stop()
    tab.keyboard.press("d")
    until(tab, "saved.textContent === 'Not saved' && problem.textContent.includes('has stopped')")

    address, stop = start_server(out)
    tab.goto(f"{address}pages/rome.mp4/index.html")
    assert tab.evaluate("budget.value") == "1s"
    click(tab, "#render")
    until(tab, "render.textContent.startsWith('Rendering')")
    until(tab, "render.textContent === 'Rendered'", 120)
    assert frames_of(out / "rome.mp4/summary.mp4") == [*range(25, 88), *range(200, 220), *range(230, 251)]
    go_to_frame(tab, 240, 12)
    assert "summary.mp4" in tab.evaluate("player.currentSrc")
    stop()


def test_sources_that_the_browser_cannot_play_are_seen_and_heard(tab, start_server, tmp_path, summarized):
    clips = {
        "old.avi": Clip("avi", "mpeg4", {}, sound="mp2"),
        "ac3.mp4": Clip(sound="ac3"),
        "late.mp4": Clip(start_seconds=10),
    }
    for seed, (name, clip) in enumerate(clips.items()):
        source = write_clip(summarized / name, clip.but(seconds=13, seed=seed + 1))
        vidsum_core.summarize(
            source, out=tmp_path / "own", store=summarized / "store", video=False, exports="none"
        )
    address, _ = start_server(tmp_path / "own")
    for name in clips:
        tab.goto(f"{address}pages/{name}/index.html")
        length = Summary.read(tmp_path / "own" / name / "summary.json").duration_seconds
        click(tab, "#views [value=source]")
        for number in (312, 87):
            go_to_frame(tab, number, length, within=1)
        tab.keyboard.press("Space")
        until(tab, "timeline.ariaValueNow === '4' && player.currentTime % 1 > 0.2")
        assert tab.evaluate("player.mozHasAudio ?? player.webkitAudioDecodedByteCount > 0"), name


def test_a_new_choice_plays_at_once_and_reaches_another_tab(page, start_server, out):
    address, _ = start_server(out)
    other = page.context.new_page()
    other.set_viewport_size({"width": 320, "height": 640})
    other.goto(f"{address}pages/rome.mp4/index.html")
    page.goto(address)
    page.get_by_role("heading", name="rome.mp4").click()
    page.get_by_label("Budget").fill("0.5s")
    page.keyboard.press("Enter")
    for start, end in [(1.02, 1.5), (9.02, 9.5)]:
        point_at(page, "#timeline", start / 12)
        page.keyboard.down("Shift")
        page.mouse.down()
        point_at(page, "#timeline", end / 12)
        page.mouse.up()
        page.keyboard.up("Shift")
        page.get_by_role("button", name="Keep", exact=True).click()
    expect(page.locator("#stills .name")).to_have_text(["0:01", "0:09"])
    expect(page.locator("#stills img").last).not_to_have_js_property("naturalWidth", 0)
    click_timeline(page, 0.5)
    for key, seconds in [(".", "9"), (",", "1")]:
        page.keyboard.press(key)
        expect(page.locator("#timeline")).to_have_attribute("aria-valuenow", seconds)
    page.keyboard.press("Space")
    until(page, "player.currentTime > 9.4 && player.paused")
    assert page.evaluate("Array.from(player.played, (_, i) => Math.floor(player.played.start(i)))") == [1, 9]

    expect(other.locator("#stills .name")).to_have_text(["0:01", "0:09"])
    assert not is_wider_than_the_screen(other)
    other.get_by_label("Drop the part at 0:09").click()
    expect(page.locator("#stills .name")).to_have_text(["0:01"])
    with page.expect_download() as download:
        page.get_by_role("link", name="summary.mp4").click()
    assert download.value.suggested_filename == "rome-summary.mp4"


def test_a_reel_plays_across_its_sources_and_renders_its_edit(page, start_server, two_videos, tmp_path):
    vidsum_core.reel(two_videos, "1s", out=tmp_path / "film", store=two_videos.parent / "store")
    address, stop = start_server(tmp_path / "film")
    page.goto(address)
    for seconds, keys in [(3.02, "i"), (5.02, "ok")]:
        click(page, "#timeline", seconds / 8)
        press(page, keys)
    expect(page.locator("#stills .name")).to_have_text(["a 0:03", "b 0:00"])
    page.get_by_label("Go to a 0:03").click()
    page.keyboard.press("Space")
    until(page, "player.currentSrc.endsWith('index=1') && player.paused && player.currentTime > 1")
    page.get_by_role("button", name="Render").click()
    until(page, "render.textContent === 'Rendered'", 120)
    stop()
    assert frames_of(tmp_path / "film/reel.mp4") == [*range(75, 100), *range(1000, 1026)]

    page.goto((tmp_path / "film/reel.html").as_uri())
    assert str(two_videos) not in page.content()
    for seconds, expected in [(4.5, ("reel.mp4", 1.5)), (7, ("b.mp4", 3))]:
        click_timeline(page, seconds / 8)
        assert shown(page) == expected


def test_a_hit_of_a_search_is_text_plays_from_its_moment_and_can_be_kept(page, start_server, out):
    address, _ = start_server(out)
    text = "<img src=x onerror=alert(1)> & more"
    hit = {"page": "rome.mp4", "start": 7, "end": 9, "seconds": 8, "said": text, "isKept": False}
    answer = {"share": 0.4, "hits": None}
    page.route("**/api/search?*", lambda route: route.fulfill(json=answer))  # the real one downloads a model
    page.goto(address)
    page.get_by_label("Find moments").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator("#search-status")).to_contain_text("40%")
    answer["hits"] = [hit]
    expect(page.locator("#search-status")).to_have_text(f"1 moment for “{text}”")
    expect(page.locator(".said")).to_have_text(text)
    with page.expect_request("**/api/search?page=rome.mp4&start=8"):
        page.get_by_role("button", name="More like this").click()
    page.get_by_role("button", name="Keep").click()
    expect(page.get_by_role("button", name="Keep")).to_have_attribute("aria-pressed", "true")
    page.locator("#hits a").click()
    expect(page.get_by_role("button", name="Unmark")).to_be_enabled()
    until(page, "!player.paused && player.currentTime > 7")
