"""What a person does on the pages."""

import csv
import re


def click_timeline(page, share):
    box = page.locator("#timeline").bounding_box()
    page.locator("#timeline").click(position={"x": box["width"] * share, "y": box["height"] / 2})


def shown(page):
    """The name of the file in the player, and its time, once a seek has ended."""
    page.wait_for_function("player.readyState >= 2 && !player.seeking && !player.matches('.loading')")
    url, seconds = page.evaluate("[player.currentSrc, player.currentTime]")
    return url.rpartition("/")[2], round(seconds, 1)


def save_earlier_marks(page, path):
    with page.expect_download() as download:
        page.locator("#save-earlier").click()
    assert re.match(r"labels-\d{4}-\d\d-\d\dT\d{6}Z-.+\.csv$", download.value.suggested_filename)
    download.value.save_as(path)
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert header == ["video", "start", "end", "score"]
    return [(video, *map(float, figures)) for video, *figures in rows]


def is_wider_than_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
