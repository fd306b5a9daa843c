"""Talks with subtitles: their summaries, and searching what is said. None of it needs a download."""

import json
import shutil
from dataclasses import replace

import pytest

from tests.support.talks import SUBJECT, srt, write_talk
from vidsum.cli.main import main
from vidsum_core import VidsumError, reel, search, summarize
from vidsum_core.base.machine import fitting_workers
from vidsum_core.settings import SummaryOptions


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_talk(tmp_path_factory.mktemp("talk") / "talk.mp4")


@pytest.fixture
def talk(original, tmp_path):
    talk = replace(original, path=shutil.copyfile(original.path, tmp_path / "talk.mp4"))
    talk.path.with_suffix(".en.srt").write_text(srt(talk.sentences, late_seconds=0.3))
    return talk


@pytest.fixture
def out(talk, tmp_path):
    summarize(talk.path, out=tmp_path / "out", video=False, exports="none")
    return tmp_path / "out"


def said(out, text):
    return search(out, text, only="speech")


@pytest.mark.parametrize("budget", ["10s", "20s"])
def test_a_talks_summary_is_of_its_subject_in_whole_sentences(talk, budget):
    summary = summarize(talk.path, budget)
    assert set(talk.chosen(summary)) <= set(SUBJECT)
    assert summary.summary_seconds > 0.75 * summary.budget_seconds


def test_subtitles_are_followed_where_nothing_is_heard(tmp_path):
    talk = write_talk(tmp_path / "silent.mp4", seed=1, has_sound=False, gaps_seconds=(0.6, 0.7))
    talk.path.with_suffix(".srt").write_text(srt(talk.sentences))
    assert len(chosen := talk.chosen(summarize(talk.path, "15s"))) >= 3 and set(chosen) <= set(SUBJECT)


def test_a_phrase_is_found_where_it_is_spoken(talk, out):
    [moment] = said(out, "my brother BAKED")
    assert moment.start_seconds == pytest.approx(talk.start_of("My brother"), abs=0.5)
    assert (moment.source, moment.score) == (str(talk.path), 1)
    assert said(out, "birthday party, the cake had")[0].score == 1
    assert said(out, "cherry cakes")[0].said == "The cake had cherries and cream on top."
    assert len(said(out, "magma")) == 1  # two sentences in a row
    assert said(out, "chocolate submarine") == []


@pytest.mark.parametrize("text", ['umbrella"', "umbrella*", "(umbrella) OR", "^umbrella: --", "umbrella\0"])
def test_a_query_is_only_text(out, text):
    assert [moment.said for moment in said(out, text)] == ["Somebody left a green umbrella by the door."]


def test_changed_subtitles_change_the_search_and_the_summary(talk, out):
    assert said(out, "umbrella")
    before = json.loads(next(out.glob("*/summary.json")).read_bytes())["segments"]
    talk.path.with_suffix(".en.srt").write_text(srt([(50, 53, "A walrus sleeps.")]))
    assert said(out, "walrus") and not said(out, "umbrella")
    after = summarize(talk.path, out=out, video=False, exports="none")
    assert after.model_dump()["segments"] != before
    talk.path.with_suffix(".en.srt").unlink()
    assert not said(out, "walrus")


def test_a_damaged_index_is_made_again(out, tmp_path):
    store = tmp_path / "another store"
    assert search(out, "umbrella", only="speech", store=store)
    next(store.glob("indexes/*/*.sqlite")).write_bytes(b"damaged" * 1000)
    assert search(out, "umbrella", only="speech", store=store)


def test_a_search_uses_the_store_that_the_folder_was_summarized_with(talk, tmp_path, home):
    summarize(talk.path, out=tmp_path / "out", video=False, store=tmp_path / "store")
    assert said(tmp_path / "out", "umbrella") and not home.exists()


def test_the_command_prints_four_fields_and_says_when_nothing_is_found(out, capsys):
    assert main(["search", str(out), "--json", "--only", "speech", "--limit", "1", "lava"]) == 0
    assert [list(each) for each in json.loads(capsys.readouterr().out)] == [
        ["source", "start_seconds", "end_seconds", "score"]
    ]
    assert main(["search", str(out), "walrus", "--only", "speech"]) == 0
    assert "shows or says 'walrus'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"text": " "}, "say what to search for"),
        ({"text": "a", "like": "a.jpg"}, "either words, or --like"),
        ({"text": "a"}, "holds no summaries"),
        ({"text": "a", "image_text_model": "/no/such"}, "give a folder, or a name"),
    ],
)
def test_mistakes_name_their_remedy(tmp_path, asked, message):
    with pytest.raises(VidsumError, match=message):
        search(tmp_path, **asked)


def test_a_model_that_would_need_unpickling_is_refused(out, tmp_path):
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(VidsumError, match="unpickles nothing"):
        search(out, "a dog", image_text_model=str(tmp_path))


def test_fewer_workers_start_when_each_holds_large_models():
    asked = [{}, {"index": True}, {"about": "a dog", "transcribe": True}]
    assert [fitting_workers(16, 12 << 30, SummaryOptions(**each).large_models) for each in asked] == [8, 4, 2]


def test_a_folder_with_only_a_reel_is_searched_too(talk, tmp_path):
    reel(talk.path, "8s", out=tmp_path / "film")
    [moment] = said(tmp_path / "film", "my brother baked")
    assert moment.source == str(talk.path)
    assert moment.start_seconds == pytest.approx(talk.start_of("My brother"), abs=0.5)
