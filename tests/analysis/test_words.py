import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidsum_core.analysis.sentences import sentences_of
from vidsum_core.analysis.terms import telling_terms, terms_of
from vidsum_core.analysis.transcript import _cut, stretches_of
from vidsum_core.analysis.words import Words
from vidsum_core.base.ranges import NO_RANGES, covered, lengths
from vidsum_core.media.listening import HEARING_RATE
from vidsum_core.media.source import SourceFile
from vidsum_core.media.subtitles import Cue, Subtitles, sidecar_subtitles
from vidsum_core.scoring.talk import sentence_worths

PHRASES = st.lists(st.tuples(st.floats(0.11, 6), st.floats(0.1, 40)), max_size=12).map(
    lambda steps: np.cumsum(steps, dtype=float).reshape(-1, 2)
)
CUES = st.lists(
    st.builds(
        lambda start, seconds, text: Cue(start, start + seconds, text),
        st.floats(-5, 120),
        st.floats(0, 20),
        st.text("ab .?\n[]雨。-", max_size=30),
    ),
    max_size=15,
)


def words_of(*texts, phrases=NO_RANGES):
    return Words.of_cues([Cue(2 * n, 2 * n + 2, text) for n, text in enumerate(texts)], phrases, 1000)


@pytest.mark.parametrize(
    ("cues", "sentences"),
    [
        (
            ["Dr. Lee came at 3.5 km", "an hour. So did I. Why?"],
            ["Dr. Lee came at 3.5 km an hour.", "So did I.", "Why?"],
        ),
        (["[Music]", "♪ la la ♪", "- Go!\n- ANNA: Fish &amp; chips."], ["Go!", "Fish & chips."]),
        (["one two\nthree four", "three four\nfive six."], ["one two three four five six."]),
        (["今日は雨です。", "傘がない。"], ["今日は雨です。", "傘がない。"]),
    ],
)
def test_cues_become_the_sentences_that_were_said(cues, sentences):
    words = words_of(*cues)
    assert [words.text(own) for own in words.sentences] == sentences


@pytest.mark.parametrize("change", [("\n", "\r"), ("\n", "\r\n"), (".\n", ".\0\n"), ("é", "e\u0301")])
def test_a_subtitle_file_reads_the_same_however_it_was_saved(tmp_path, change):
    text = "WEBVTT\n\n00:01.000 --> 00:04.000\nThe café.\n\n00:05.000 --> 00:07.500\nIt is shut.\n"
    (tmp_path / "a.vtt").write_bytes(text.replace(*change).encode())
    [track] = sidecar_subtitles(SourceFile.of(tmp_path / "a.mp4"))
    assert track.cues == [Cue(1, 4, "The café."), Cue(5, 7.5, "It is shut.")]


def test_words_are_timed_over_the_speech_that_is_heard():
    words = Words.of_cues([Cue(0, 10, "aaa bbb")], np.array([[1.0, 2], [7, 8]]), 60)
    assert words.times_seconds == pytest.approx(np.array([[1, 2], [7, 8]]))


def test_a_cameras_clock_is_not_words_and_forced_subtitles_come_last():
    clock = Subtitles("und", "", [Cue(n, n + 1, f"2021-06-05 10:00:{n:02} ISO 100") for n in range(30)])
    forced = Subtitles("eng", "", [Cue(0, 1, "Paris.")])
    full = Subtitles("fra", "", [Cue(0, 5, "Il pleut sur la ville ce soir.")])
    assert [len(each) for each in Words.of_tracks([clock, forced, full], NO_RANGES, 60)] == [7, 1]


@given(CUES, PHRASES, st.floats(1, 100))
def test_any_cues_give_words_and_sentences_in_order(cues, phrases, budget_seconds):
    words = Words.of_cues(cues, phrases, 100)
    assert (np.diff(words.times_seconds.ravel()) >= -1e-5).all()
    assert "".join("".join(words.texts[own]) for own in words.sentences) == "".join(words.texts)
    assert ((worths := sentence_worths(words)) >= 0).all() and (worths <= 1).all()
    assert (np.diff(sentences_of(phrases, budget_seconds, words.sentence_seconds).ravel()) >= 0).all()


@pytest.mark.parametrize("late_seconds", [-0.5, 0, 0.6])
def test_the_text_tells_which_pauses_end_sentences(late_seconds):
    phrases = np.array([[1, 5], [6.4, 9], [9.4, 13], [14.4, 18]])
    written = np.array([[1, 9], [9.4, 18]])
    assert sentences_of(phrases, 60).tolist() != written.tolist()
    assert sentences_of(phrases, 60, written + late_seconds).tolist() == written.tolist()


def test_terms_meet_across_case_accents_and_endings():
    assert terms_of("VOLCANOES erupted; Café's") == terms_of("volcano erupting cafe s")
    assert telling_terms("Well, you know, the 火山灰") == ["火 山", "山 灰"]


@given(PHRASES)
def test_stretches_hold_all_speech_and_fit_whispers_window(phrases):
    stretches = stretches_of(phrases)
    assert (lengths(stretches) <= 30 + 1e-9).all() and (np.diff(stretches.ravel()) >= -1e-9).all()
    assert covered(stretches, (phrases + np.array([1e-3, -1e-3])).ravel()).all()


def test_each_stretch_gets_its_own_sound():
    sound, stretches = np.arange(9 * HEARING_RATE, dtype=np.float32), np.array([[0.5, 1], [1, 1.1], [6, 8.5]])
    cut = _cut(np.array_split(sound, 13), stretches)
    assert [(wave[0], wave[-1] + 1) for wave in cut] == [
        tuple(each) for each in (stretches * HEARING_RATE).round()
    ]
