"""The server's answers, in this process."""

import io
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from starlette.testclient import TestClient

import vidsum_core
from tests.outputs.pages.pages import page_data
from tests.released.conftest import released  # noqa: F401
from tests.support.clips import Clip, number_in, write_clip
from tests.support.commands import wait_until
from tests.support.media import footage_at
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.heartbeat import locked
from vidsum_core.editor import editable_summary, searching
from vidsum_core.editor.options import OpenOptions
from vidsum_core.editor.previews import converted_piece
from vidsum_core.editor.server import editor_app
from vidsum_core.editor.workspace import Workspace
from vidsum_core.finding.moment import Moment
from vidsum_core.runner.local import this_process


class Editor(TestClient):
    def __init__(self, out, page="rome.mp4"):
        super().__init__(
            editor_app(Workspace(OpenOptions(folder=out)), "secret"), "http://127.0.0.1:9/secret/"
        )
        self.page = page

    def ask(self, subject, body=None, **values):
        method = "GET" if body is None else "POST"
        return self.request(method, f"api/{subject}", params={"page": self.page} | values, json=body)

    def change(self, *marks, **others):
        answer = self.ask("change", {"marks": marks, **others})
        assert answer.status_code == 200, answer.text
        return answer.json()

    def state(self):
        return self.ask("state").json()

    def render(self):
        self.ask("render", {})
        state = wait_until(lambda: (state := self.state())["render"]["share"] is None and state)
        assert state["isRendered"], state


@pytest.fixture(autouse=True)
def _no_children(monkeypatch):
    monkeypatch.setattr(editable_summary, "child_processes", this_process)


@pytest.fixture
def editor(out):
    return Editor(out)


def spans(parts):
    return [
        (part[0], part[1]) if isinstance(part, list) else (part.start_seconds, part.end_seconds)
        for part in parts
    ]


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/secre/api/change", {}),
        ("/secretx/api/change", {}),
        ("/é/api/change", {}),
        ("/secret/api/change", {"Host": "example.test:9"}),
        ("/secret/api/change", {"Host": "127.0.0.1.example.test"}),
        ("/secret/api/change", {"Origin": "http://127.0.0.1:10"}),
        ("/secret/api/change", {"Origin": "null"}),
    ],
)
def test_only_its_own_pages_with_the_token_are_answered(editor, path, headers):
    url = f"http://127.0.0.1:9{path}?page=rome.mp4"
    answer = editor.post(url, headers=headers, json={"marks": [[0, 1, "keep"]]})
    assert (answer.status_code, "secret" in answer.text, editor.state()["marks"]) == (403, False, [])


def test_only_results_and_their_sources_are_served(editor, out, summarized):
    (out / "rome.mp4/notes.txt").write_text("mine")
    (out / "link").symlink_to(summarized / "out/rome.mp4")
    (out / "rome.mp4/poster.jpg").unlink()
    (out / "rome.mp4/poster.jpg").symlink_to(out / "rome.mp4/notes.txt")
    outside = f"{summarized}/out/rome.mp4"
    for path in [
        "rome.mp4/notes.txt",
        "link/summary.csv",
        "rome.mp4/poster.jpg",
        "%2e%2e/out/rome.mp4/summary.csv",
        f"{outside}/summary.csv",
        "a%00",
    ]:
        assert editor.get(f"pages/{path}").status_code == 404, path
    for page in ["link", outside, "../out/rome.mp4", ""]:
        assert editor.ask("source", page=page).status_code == 404, page
    assert editor.get("pages/rome.mp4/summary.csv").content == (out / "rome.mp4/summary.csv").read_bytes()
    some = editor.get("api/source?page=rome.mp4", headers={"Range": "bytes=10-19"})
    assert some.content == (summarized / "rome.mp4").read_bytes()[10:20]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"budget": "20"}, "needs a unit"),
        ({"marks": [[0, 1, "keep"], [3, 2, "keep"]]}, "must end after it starts"),
        ({"marks": [[0, 1, "maybe"]]}, "'keep' or 'drop'"),
        ({"marks": [[0, 12, "drop"]]}, "drop"),
    ],
)
def test_a_bad_change_is_refused_with_its_reason_and_leaves_nothing(editor, change, words):
    before, answer = editor.state(), editor.ask("change", change)
    assert (answer.status_code, words in answer.text, editor.state()) == (400, True, before)


_MARKINGS = st.tuples(st.integers(0, 50), st.integers(1, 30), st.sampled_from(["keep", "drop", None])).map(
    lambda drawn: (drawn[0] / 10, (drawn[0] + drawn[1]) / 10, drawn[2])
)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(_MARKINGS, min_size=1, max_size=3), min_size=1, max_size=3))
def test_undoing_passes_through_every_earlier_state(editor, changes):
    history = [(editor.state(), editor.change(*marks, budget=f"{len(marks)}s")["undo"]) for marks in changes]
    for before, undo in reversed(history):
        assert editor.ask("change", undo).json()["state"] == before


def test_two_servers_and_a_run_under_way_lose_no_change(out):
    tabs = [Editor(out), Editor(out)]
    with (
        locked(out / "rome.mp4/.vidsum.lock"),
        locked(out / ".vidsum.lock"),
        ThreadPoolExecutor(4) as threads,
    ):
        (out / "rome.mp4/summary.json").unlink()
        list(threads.map(lambda at: tabs[at % 2].change([at, at + 0.5, "keep"]), range(8)))
    state = Editor(out).state()
    assert state["marks"] == [[at, at + 0.5, "keep"] for at in range(8)]
    assert "exceed the budget" in state["remark"]


def test_a_render_has_the_runs_settings_and_a_later_run_keeps_the_pages_budget(editor, out, summarized):
    files = sorted(path.name for path in (out / "rome.mp4").iterdir())
    state = editor.change([10, 11, "keep"], budget="6s")["state"]
    assert (state["isRendered"], state["videoFile"]) == (False, None)
    editor.render()
    summary = vidsum_core.Summary.read(out / "rome.mp4/summary.json")
    assert (spans(summary.segments), summary.budget_seconds) == (spans(state["parts"]), 6)
    assert sorted(path.name for path in (out / "rome.mp4").iterdir()) == files

    with pytest.warns(UserWarning, match="budget of its own"):
        plain = vidsum_core.summarize(summarized / "rome.mp4", out=out, store=summarized / "store")
    assert plain.segments == summary.segments
    assert editor.change(budget=None)["state"]["budget"] == "15%"


def test_a_still_is_of_its_own_part_however_short(editor):
    for start, end in [(2, 5), (7.13, 7.15)]:
        picture = np.asarray(Image.open(io.BytesIO(editor.ask("still", start=start, end=end).content)))
        assert int(start * 25) <= number_in(picture) < end * 25


@pytest.mark.parametrize(
    "clip", [Clip(start_seconds=10), Clip("avi", "mpeg4", {}, sound="ac3")], ids=["late", "avi"]
)
def test_converted_pieces_hold_every_frame_once_at_its_own_time(tmp_path, clip):
    footage, found = footage_at(write_clip(tmp_path / f"a.{clip.suffix}", clip.but(seconds=9))), []
    for index in range(2):
        with av.open(io.BytesIO(converted_piece(footage, index))) as piece:
            assert [stream.codec_context.name for stream in piece.streams] == ["h264", "aac"]
            found += [
                (4 * index + frame.time, number_in(frame.to_ndarray(format="rgb24")))
                for frame in piece.decode(video=0)
            ]
    assert list(dict.fromkeys(number for _, number in found)) == list(range(225))
    assert max(abs(seconds - footage.frames.times_seconds[number]) for seconds, number in found) < 0.041


def test_a_source_that_has_changed_or_gone_is_named_and_not_served(tmp_path, summarized):
    source = shutil.copy(summarized / "rome.mp4", tmp_path)
    vidsum_core.summarize(
        source, out=tmp_path / "own", store=summarized / "store", video=False, exports="none"
    )
    editor = Editor(tmp_path / "own")
    assert editor.ask("source").status_code == 200
    for spoil, words in [
        (lambda path: path.write_text("other"), "has changed"),
        (lambda path: path.unlink(), "is gone"),
    ]:
        spoil(tmp_path / "rome.mp4")
        assert words in editor.get("pages/rome.mp4/index.html").text
        assert editor.ask("source").status_code == 400
    assert "sandbox" in editor.get("pages/rome.mp4/index.html?stored=true").headers["Content-Security-Policy"]


def test_a_summary_of_the_first_release_opens_as_it_is_and_can_be_edited(released):  # noqa: F811
    editor, stored = (
        Editor(released / "summaries"),
        vidsum_core.Summary.read("summaries/rome.mp4/summary.json"),
    )
    page = wait_until(
        lambda: "Refresh" not in (answer := editor.get("pages/rome.mp4/index.html")).headers and answer
    )
    assert spans(page_data(page.text)["parts"]) == spans(stored.segments)
    editor.change([0, 0.4, "keep"])
    editor.render()
    now = vidsum_core.Summary.read("summaries/rome.mp4/summary.json")
    assert (now.segments[0].start_seconds, now.budget_seconds) == (0, stored.budget_seconds)


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(VidsumError, match="holds no results"):
        Workspace(OpenOptions(folder=tmp_path))


def test_a_reel_is_edited_across_its_sources_and_keeps_the_pages_budget(two_videos, tmp_path):
    out, settings = (
        tmp_path / "film",
        {"video": False, "exports": "none", "store": two_videos.parent / "store"},
    )
    vidsum_core.reel(two_videos, "4s", out=out, **settings)
    editor = Editor(out, "reel.html")
    assert page_data(editor.get("").text)["state"]["isRendered"]
    assert editor.ask("change", {"budget": "1s"}, layout="another").status_code == 400
    editor.change([3, 5.2, "keep"], budget="1s")
    editor.render()
    clips = vidsum_core.Reel.read(out / "reel.json").clips
    assert [clip.source[-5:] for clip in clips] == ["a.mp4", "b.mp4"]
    assert np.array(spans(clips)) == pytest.approx(np.array([(3, 4), (0, 1.2)]), abs=0.041)
    with warnings.catch_warnings(action="ignore"):
        budgets = [
            vidsum_core.reel(two_videos, each, out=out, **settings).budget_seconds
            for each in ("4s", "2m", "5s", "4s")
        ]
    assert budgets == [1, 1, 5, 4]


def test_a_search_gives_stills_and_a_hit_can_be_kept(editor, monkeypatch):
    asked = []

    def search(text, like, on_progress, **_):
        asked.append(text or like.rpartition("/")[2])
        return [
            Moment(source="", folder="rome.mp4", start_seconds=0, end_seconds=12, still_seconds=11, score=1)
        ]

    def hits(**values):
        return wait_until(lambda: editor.ask("search", **values).json()["hits"])

    monkeypatch.setattr(searching, "search", search)  # it would download a model
    [hit] = hits(page="", text="<b> & co")
    assert (hit["start"], hit["end"], hit["isKept"], hit["picture"][:15]) == (4, 12, False, "data:image/jpeg")
    editor.ask("keep", {"marks": [[4, 12, "keep"]]})
    assert hits(start=11)[0]["isKept"]
    assert (asked, editor.state()["marks"]) == (["<b> & co", "rome.mp4@11.000"], [[4, 12, "keep"]])
    assert "there is no video" in editor.ask("search", page="../rome.mp4").text
