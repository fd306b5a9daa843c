import re
import subprocess
import sys

import pytest

from tests.outputs.pages.pages import page_data
from vidsum_core.outputs.pages.archive_page import archive_files
from vidsum_core.outputs.record import Row


def row(folder, seconds=60, **changes):
    lengths = {"duration_seconds": seconds, "summary_seconds": seconds / 10}
    return Row(**{"path": f"/videos/{folder}", "folder": folder, "status": "ok", **lengths} | changes)


def archive_page(rows):
    return archive_files(rows)["index.html"].decode()


def heading(page):
    return " ".join(re.sub("<[^>]*>", "", re.search("<h1>(.*)</h1>", page, re.DOTALL)[1]).split())


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        (20, "40 seconds in, 4 seconds out"),
        (1800, "1 hour in, 6 minutes out"),
        (22_500, "12.5 hours in, 1.2 hours out"),
        (9_000_000, "5,000 hours in, 500 hours out"),
    ],
)
def test_totals_count_what_was_summarized(seconds, expected):
    rows = [row("a", seconds), row("b", seconds, status="partial"), row("c", 999, status="failed")]
    assert heading(archive_page(iter(rows))) == expected


def test_an_empty_archive_has_a_page_that_names_its_maker():
    page = archive_page([])
    assert heading(page) == "No summaries"
    assert b'<meta name="generator" content="vidsum">' in page.encode()[:500]


def test_names_sort_as_people_count():
    videos = page_data(archive_page(map(row, ["clip10", "Clip9", "b/a", "clip1"])))["videos"]
    assert [video[0] for video in videos] == ["b/a", "clip1", "Clip9", "clip10"]


def test_like_failures_share_a_reason():
    errors = {
        "a.mp4": "/videos/a.mp4 ends at 3.5 s",
        "b.mp4": "b.mp4 ends at 1:10 s",
        "e": "the H.264 header is broken",
    }
    page = archive_page(row(name, status="failed", error=error) for name, error in errors.items())
    assert page_data(page)["reasons"] == ["the file ends at N s", "the H.264 header is broken"]


def test_no_text_of_the_users_becomes_markup():
    text = "</script><img src=x onerror=alert(1)>"
    page = archive_page([row(text, model=text, status="partial", error=text)])
    assert "<img src=x" not in page
    assert page_data(page)["videos"][0][0] == text


def test_needs_neither_numpy_nor_pillow():
    code = "import sys, vidsum_core.outputs.pages.archive_page; sys.exit(bool({'numpy', 'PIL'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
