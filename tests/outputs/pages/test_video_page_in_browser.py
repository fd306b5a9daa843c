import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.outputs.exports.samples import summary_of
from tests.outputs.pages.browsing import click_timeline, is_wider_than_the_screen, shown
from tests.outputs.pages.pages import write_archive_page, write_clip, write_video_folder
from tests.support.commands import wait_until
from tests.support.media import ffmpeg
from vidsum_core.editing.summary import Span

pytestmark = pytest.mark.slow


@pytest.fixture
def source(tmp_path):
    write_clip(tmp_path / "rome.mp4", [(0, 20)])
    return str(tmp_path / "rome.mp4")


@pytest.fixture
def visit(page, tmp_path, source):
    """Opens a summary of 2 to 4 s and 10 to 13 s, with cuts at 2, 6, 10 and 15 s, unless told otherwise."""

    def visit(has_video=True, **changes):
        out = tmp_path / "out"
        row = write_video_folder(out, "rome.mp4", summary_of(**{"source": source} | changes), has_video)
        write_archive_page(out, [row])
        page.goto((out / "rome.mp4/index.html").as_uri())

    return visit


def brightness(page):
    picture = Image.open(io.BytesIO(page.locator("#player").screenshot())).convert("L")
    return picture.getpixel((picture.width // 2, 20))


def test_the_playhead_follows_the_summary_through_the_source(page, visit):
    visit()
    expect(page.locator("#shot-name")).to_have_text("Shot 2 of 5")
    page.keyboard.press("Space")
    expect(page.locator("#shot-name")).to_have_text("Shot 4 of 5")
    expect(page.locator(".still[aria-current]")).to_contain_text("0:11")


def test_clicks_seek_the_summary_and_show_the_source_where_it_is_left_out(page, visit):
    visit()
    click_timeline(page, 12 / 20)
    assert shown(page) == ("summary.mp4", 4)
    click_timeline(page, 8 / 20)
    assert shown(page) == ("rome.mp4", 8)
    page.get_by_role("button", name="Go to 0:03").click()
    assert shown(page) == ("summary.mp4", 1)
    page.get_by_role("button", name="Source").click()
    assert shown(page) == ("rome.mp4", 3)


def test_a_source_that_the_browser_cannot_play_leaves_the_summary_in_the_player(page, visit, tmp_path):
    write_clip(tmp_path / "old.avi", [(0, 20)], codec="mpeg4")
    visit(source=str(tmp_path / "old.avi"))
    click_timeline(page, 8 / 20)
    expect(page.locator("#left-out")).to_have_css("background-color", "rgb(20, 19, 18)")
    assert page.locator("#left-out").bounding_box() == page.locator("#player").bounding_box()
    assert shown(page) == ("summary.mp4", 2)
    expect(page.locator("#shot-name")).to_have_text("Shot 3 of 5")


def test_without_a_summary_file_the_source_plays_its_chosen_parts(page, visit):
    visit(has_video=False, parts=[(2, 3), (10, 11)])
    assert shown(page) == ("rome.mp4", 2)
    page.keyboard.press("Space")
    page.wait_for_function("player.currentTime > 10 && player.paused")
    played = page.evaluate(
        "Array.from(player.played, (_, i) => [player.played.start(i), player.played.end(i)])"
    )
    assert [[int(start), int(end)] for start, end in played] == [[2, 3], [10, 11]]
    page.keyboard.press("Space")
    expect(page.locator("#shot-name")).to_have_text("Shot 2 of 5")


def test_a_remote_source_is_never_fetched(page, visit):
    visit(has_video=False, source="https://videos.invalid/rome.mp4")
    expect(page.locator("#stand-in")).to_be_visible()
    click_timeline(page, 8 / 20)
    expect(page.locator("#stand-in")).to_be_hidden()
    expect(page.locator("#player")).to_be_hidden()


@pytest.mark.parametrize("sound", ["", "-f lavfi -i sine=d=20"])
@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_source_whose_clock_starts_late_shows_the_moment_that_was_clicked(
    page, visit, source, tmp_path, suffix, sound
):
    late = ffmpeg(f"-i {source} {sound} -c:v copy -output_ts_offset 3", tmp_path / f"late.{suffix}")
    visit(source=str(late))
    click_timeline(page, 8.5 / 20)
    assert shown(page)[0] == late.name
    wait_until(lambda: abs(brightness(page) - 85) <= 3, 10, "frame 85")
    expect(page.locator("#timeline")).to_have_attribute("aria-valuenow", "8")


@pytest.mark.parametrize(("codec", "is_heard"), [("ac3", False), ("aac", True)])
def test_sound_that_the_browser_cannot_play_is_announced(page, visit, source, tmp_path, codec, is_heard):
    visit(source=str(ffmpeg(f"-i {source} -f lavfi -i sine=d=20 -c:v copy -c:a {codec}", tmp_path / "b.mp4")))
    click_timeline(page, 8 / 20)
    page.keyboard.press("Space")
    page.wait_for_function("player.currentTime > 8.2")
    expect(page.locator("#silenced")).to_be_visible(visible=not is_heard)


def test_keys_work_after_any_click_and_where_they_need_alt(page, visit):
    visit()
    for clicked in ["#player", "#zoom-in", "#pan", "footer summary"]:
        page.locator(clicked).click()
        if clicked == "#player":  # which starts it
            page.wait_for_function("!player.paused")
            page.keyboard.press("Space")
        page.keyboard.press("[")
        page.keyboard.press("Alt+]")
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#shot-name")).to_have_text("Shot 3 of 5")
        for is_paused in (False, True):
            page.keyboard.press("Space")
            expect(page.locator("#player")).to_have_js_property("paused", is_paused)


def test_the_first_tab_stop_skips_to_the_timeline(page, visit):
    visit()
    shown(page)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#timeline")).to_be_focused()


def test_dragging_across_summary_and_source_keeps_playing_at_the_same_speed(page, visit):
    visit()
    shown(page)
    page.evaluate("player.playbackRate = 0.25")
    page.keyboard.press("Space")
    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 40)
    page.mouse.down()
    for share in (1.02, 0.4):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + 40, steps=12)
    page.mouse.up()
    page.wait_for_function("player.currentTime > 8.1 && player.currentTime < 10")
    assert page.evaluate("[player.paused, player.playbackRate]") == [False, 0.25]


def test_a_finger_drags_the_playhead(page, visit):
    visit()
    shown(page)
    box, touch = page.locator("#timeline").bounding_box(), page.context.new_cdp_session(page)
    for kind, share in [("touchStart", 0.1), ("touchMove", 0.2), ("touchMove", 0.3), ("touchMove", 0.425)]:
        point = {"x": box["x"] + share * box["width"], "y": box["y"] + 40}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    expect(page.locator("#timeline")).to_have_attribute("aria-valuenow", "8")


def test_ten_hours_zoom_down_to_single_shots_on_a_phone(page, visit):
    page.set_viewport_size({"width": 320, "height": 640})
    parts = [(start, start + 6) for start in range(0, 36_000, 42)]
    visit(False, parts=parts, cuts=range(0, 36_001, 6), source="s3://bucket/" + "long" * 60)
    click_timeline(page, 0.5)
    middle = int(page.locator("#timeline").get_attribute("aria-valuenow"))
    assert middle == pytest.approx(18_000, abs=130)
    for _ in range(8):
        page.get_by_label("Zoom in").click()
    click_timeline(page, 0.99)
    assert int(page.locator("#timeline").get_attribute("aria-valuenow")) - middle in (4, 5)
    page.keyboard.press("End")
    expect(page.locator("#shot-name")).to_have_text("Shot 6,000 of 6,000")
    expect(page.locator("#playhead")).to_be_visible()
    assert not is_wider_than_the_screen(page)


def test_an_event_plays_from_its_start(page, visit):
    visit(events=[Span(start_seconds=start, end_seconds=start + 1.5, score=1) for start in (2.5, 7, 11)])
    expect(page.locator("#events button")).to_have_text([f"0:{start:02} for 1.5 s" for start in (2, 7, 11)])
    page.evaluate("player.playbackRate = player.defaultPlaybackRate = 0.1")
    for time, file, seconds in [("0:11", "summary.mp4", 3), ("0:07", "rome.mp4", 7)]:
        page.locator("#events").get_by_role("button", name=time).click()
        page.wait_for_function("!player.paused")
        assert shown(page) == (file, pytest.approx(seconds, abs=0.4))


def test_a_published_page_plays_its_summary_and_asks_for_no_paths(page, visit, tmp_path, complaints):
    visit()
    page.route(
        "https://example.test/**",
        lambda route: route.fulfill(path=tmp_path / "out" / route.request.url.split("/", 3)[3]),
    )
    page.goto("https://example.test/rome.mp4/index.html")
    assert shown(page) == ("summary.mp4", 0)
    assert str(tmp_path) not in page.content()
    assert {url.rpartition("/")[2] for url in complaints} == {"index.html", "summary.mp4"}
    complaints.clear()
