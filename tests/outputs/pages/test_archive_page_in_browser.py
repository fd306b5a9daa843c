import pytest
from playwright.sync_api import expect

from tests.outputs.exports.samples import summary_of
from tests.outputs.pages.browsing import is_wider_than_the_screen, save_earlier_marks
from tests.outputs.pages.pages import write_archive_page, write_video_folder
from vidsum_core.outputs.record import Row

pytestmark = pytest.mark.slow


def write_index(out, rows):
    write_archive_page(out, rows)
    return (out / "index.html").as_uri()


def write_videos(out, *folders):
    return [write_video_folder(out, folder, summary_of(source=f"/videos/{folder}")) for folder in folders]


def failure(folder, error):
    return Row(path=f"/videos/{folder}", folder=folder, status="failed", error=error)


def test_search_sort_and_filter_outlive_a_visit_to_a_video(page, tmp_path):
    long = summary_of(cuts=(0, 90), source="/elsewhere/z.mp4", status="partial", problem="cut short")
    rows = [*write_videos(tmp_path, "trips/Zürich.mp4", "a.mp4"), write_video_folder(tmp_path, "z.mp4", long)]
    rows += [failure(name, f"{name} is empty") for name in ("e1.mp4", "e2.mp4")] + [
        failure("n.mp4", "no picture")
    ]
    page.goto(write_index(tmp_path, rows))
    names = page.locator(".card h2")
    expect(names).to_have_text(["a.mp4", "e1.mp4", "e2.mp4", "n.mp4", "Zürich.mp4", "z.mp4"])

    page.get_by_role("button", name="Failed").click()
    expect(page.locator("#reasons li")).to_have_text(["2the file is empty", "1no picture"])
    page.get_by_role("button", name="the file is empty").click()
    expect(names).to_have_text(["e1.mp4", "e2.mp4"])

    page.get_by_role("button", name="All").click()
    page.get_by_label("Sort").select_option("longest")
    page.keyboard.press("/")
    page.keyboard.type("MP4 z")
    expect(names).to_have_text(["z.mp4", "Zürich.mp4"])
    page.get_by_role("searchbox").fill("trips zur")
    names.click()
    expect(page.locator("h1")).to_have_text("Zürich.mp4")
    page.get_by_role("link", name="All videos").click()
    expect(names).to_have_text(["Zürich.mp4"])
    expect(page.get_by_label("Sort")).to_have_value("longest")


def test_names_are_found_without_their_accents_and_told_apart_by_their_ends(page, tmp_path):
    long = [f"{'a holiday by the sea ' * 5}{number}.mp4" for number in (1, 2)]
    page.goto(write_index(tmp_path, write_videos(tmp_path, "Łódź.mp4", "Tromsø Straße.mp4", *long)))
    heading = page.locator(".card h2").first
    end, box = heading.get_by_text("1.mp4").bounding_box(), heading.bounding_box()
    assert box["x"] < end["x"] < end["x"] + end["width"] <= box["x"] + box["width"] + 1
    for words, name in [("lodz", "Łódź.mp4"), ("ŁÓDŹ", "Łódź.mp4"), ("tromso strasse", "Tromsø Straße.mp4")]:
        page.get_by_role("searchbox").fill(words)
        expect(page.locator(".card h2")).to_have_text([name])


def test_a_hundred_thousand_videos_are_shown_a_page_at_a_time(page, tmp_path):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(write_index(tmp_path, (failure(f"{index}.mp4", "empty") for index in range(100_000))))
    expect(page.locator(".card")).to_have_count(120)
    page.get_by_label("Next page").click()
    expect(page.get_by_role("status")).to_have_text("121\u2013240 of 100,000")
    assert not is_wider_than_the_screen(page)
    page.get_by_role("searchbox").fill("99999")
    expect(page.locator(".card h2")).to_have_text(["99999.mp4"])


def test_marks_that_the_first_release_left_in_the_browser_are_offered_as_a_csv(page, tmp_path):
    index = write_index(tmp_path, write_videos(tmp_path, "a.mp4", "trips/moved.mp4", "undone.mp4"))
    page.goto(index)
    expect(page.locator(".card")).to_have_count(3)
    expect(page.locator("#earlier")).to_be_hidden()
    left = {
        "/videos/a.mp4": [[2, 6, 1], [6, 10, 0]],
        "/old/moved.mp4": [[10, 15, 0]],
        "/videos/undone.mp4": [],
        "/other/a.mp4": [[0, 1, 1]],
        "/other/foreign.mp4": [[0, 1, 1]],
    }
    for source, marks in left.items():
        page.evaluate(
            "([key, marks]) => localStorage.setItem(key, JSON.stringify(marks))",
            [f"vidsum:1:marks:{source}", marks],
        )
    own = [("/videos/a.mp4", 2, 6, 1), ("/videos/a.mp4", 6, 10, 0)]
    page.get_by_role("heading", name="a.mp4").click()
    page.wait_for_url("**/a.mp4/index.html")
    assert save_earlier_marks(page, tmp_path / "one.csv") == own
    page.goto(index)
    assert save_earlier_marks(page, tmp_path / "all.csv") == [("/old/moved.mp4", 10, 15, 0), *own]
    page.get_by_role("button", name="Remove from this browser").click()
    assert page.evaluate("localStorage.length") == 2


def test_videos_sort_by_activity_and_those_where_nothing_happens_can_be_hidden(page, tmp_path):
    measured = {"empty": (0, 0), "fox": (3, 0), "old": (None, None), "party": (15, 4), "talk": (0, 18)}
    rows = [
        row.model_copy(
            update=dict(zip(("active_seconds", "speech_seconds"), measured[row.folder], strict=True))
        )
        for row in write_videos(tmp_path, *measured)
    ]
    page.goto(write_index(tmp_path, rows))
    page.get_by_label("Sort").select_option("active")
    expect(page.locator(".card h2")).to_have_text(["party", "fox", "empty", "talk", "old"])
    page.get_by_role("button", name="Hide 1 where nothing happens").click()
    page.reload()
    expect(page.locator(".card h2")).to_have_text(["party", "fox", "talk", "old"])


def test_a_gone_source_and_a_copy_say_so(page, tmp_path):
    original, copy, gone = write_videos(tmp_path, "a.mp4", "b.mp4", "c.mp4")
    copy, gone = (
        copy.model_copy(update={"duplicate_of": original.path}),
        gone.model_copy(update={"source_gone": True}),
    )
    page.goto(write_index(tmp_path, [original, copy, gone]))
    expect(page.locator(".card .remark")).to_have_text(["", "Copy of a.mp4", ""])
    page.get_by_role("button", name="Source gone").click()
    expect(page.locator(".card h2")).to_have_text(["c.mp4"])
    expect(page.locator(".card .badge")).to_have_text(["Source gone"])
