"""The manual's commands run, and its links and its reference are current."""

import re
import sys
from pathlib import Path

import h5py
import pytest

from tests.support.clips import Clip, write_clip
from vidsum.cli.reference import settings_page

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These install, serve until stopped or take an hour. The deployment tests run the service's commands.
NOT_RUN = re.compile(r"^(make|pip|prefect|vidsum serve|vidsum open|python -m benchmarks)\b", re.MULTILINE)


def blocks_of(page):
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in blocks if not NOT_RUN.search(code)]


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text() == settings_page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)], ids=lambda page: page.name)
def test_commands_run(page, tmp_path, home, commands, real_data):
    for seed, name in enumerate(["rome", "paris"]):
        write_clip(tmp_path / f"videos/{name}.mp4", Clip(seconds=12, first_number=seed))
    write_small_dataset(real_data, tmp_path / "dataset.h5")
    for language, code in blocks_of(page):
        program = ["bash", "-e"] if language == "sh" else [sys.executable]
        result = commands.run(*program, "-c", code, cwd=tmp_path, env={"VIDSUM_TEST_DATA": real_data})
        assert result.returncode == 0, code + result.stdout + result.stderr


def write_small_dataset(real_data, target):
    with h5py.File(real_data / "tvsum/tvsum_i3d.h5") as whole, h5py.File(target, "w") as small:
        for key in sorted(whole, key=lambda key: len(whole[key]["features"]))[:10]:
            whole.copy(key, small)
