import pytest
from playwright.sync_api import expect

from tests.outputs.exports.samples import summary_of
from tests.outputs.pages.browsing import is_wider_than_the_screen, save_marks
from tests.outputs.pages.pages import write_archive_page, write_video_folder
from vidsum_core.outputs.record import Row

pytestmark = pytest.mark.slow

# What Firefox does: each file has a storage of its own, whether it is opened or framed.
# The real storage is left untouched until the page uses it: this early, Chromium may hand out an empty one.
STORAGE_PER_FILE = """if (location.protocol === "file:") {
  const getter = Object.getOwnPropertyDescriptor(window, "localStorage").get;
  const real = () => getter.call(window), own = location.pathname + "|";
  const keys = () => Object.keys(real()).flatMap((key) => (key.startsWith(own) ? key.slice(own.length) : []));
  const calls = {
    getItem: (key) => real().getItem(own + key),
    setItem: (key, value) => real().setItem(own + key, value),
  };
  const described = () => ({ enumerable: true, configurable: true });
  const value = new Proxy(calls, { ownKeys: keys, getOwnPropertyDescriptor: described });
  Object.defineProperty(window, "localStorage", { value });
}"""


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
    page.go_back()
    expect(names).to_have_text(["Zürich.mp4"])


def test_a_hundred_thousand_videos_are_shown_a_page_at_a_time(page, tmp_path):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(write_index(tmp_path, (failure(f"{index}.mp4", "empty") for index in range(100_000))))
    expect(page.locator(".card")).to_have_count(120)
    page.get_by_label("Next page").click()
    expect(page.get_by_role("status")).to_have_text("121\u2013240 of 100,000")
    assert not is_wider_than_the_screen(page)
    page.get_by_role("searchbox").fill("99999")
    expect(page.locator(".card h2")).to_have_text(["99999.mp4"])


@pytest.mark.parametrize("storage", ["", STORAGE_PER_FILE], ids=["shared", "per-file"])
def test_the_marks_of_all_its_videos_and_no_others_are_saved(page, tmp_path, storage):
    page.add_init_script(storage)
    out, other = tmp_path / "out", tmp_path / "other"
    index = write_index(out, write_videos(out, "a.mp4", "trips/b.mp4", "undone.mp4"))
    write_index(other, write_videos(other, "foreign.mp4"))
    visits = [
        ("out/a.mp4", "k"),
        ("out/trips/b.mp4", "]d"),
        ("out/undone.mp4", "kk"),
        ("other/foreign.mp4", "k"),
    ]
    for folder, keys in visits:
        page.goto((tmp_path / folder / "index.html").as_uri())
        page.keyboard.type(keys)
        page.wait_for_function("dispatchEvent(new Event('beforeunload', { cancelable: true }))")
    page.goto(index)
    expect(page.locator("#save")).to_have_text("Save 2 marks of 2 videos")
    expected = [("/videos/a.mp4", 2, 6, 1), ("/videos/trips/b.mp4", 10, 15, 0)]
    assert save_marks(page, tmp_path / "labels.csv") == expected


def test_marks_that_miss_the_archives_page_are_announced_and_sent_later(page, tmp_path):
    page.add_init_script(STORAGE_PER_FILE)
    page.clock.install()
    rows = write_videos(tmp_path, "a.mp4")
    page.goto((tmp_path / "a.mp4/index.html").as_uri())
    page.keyboard.press("k")
    page.clock.fast_forward(10_000)
    expect(page.locator("#unsent")).to_be_visible()

    index = write_index(tmp_path, rows)
    page.reload()
    page.wait_for_function("dispatchEvent(new Event('beforeunload', { cancelable: true }))")
    page.goto(index)
    expect(page.locator("#save")).to_have_text("Save 1 mark of 1 video")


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
