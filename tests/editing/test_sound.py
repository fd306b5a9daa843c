"""What is heard decides where a part may begin and end, and what a cheer points at."""

import numpy as np
import pytest

from tests.support.scenes import SOUND_RATE, camera, hiss, music, pan, room, shown_seconds, talk, write_scene
from vidsum_core import summarize

SECONDS = 75
BACKGROUNDS = {
    "quiet": lambda: 0,
    "music": lambda: 0.02 * music(SECONDS),
    "noise": lambda: 0.02 * hiss(SECONDS),
}


def edited(seconds):
    """A cut every 3.3 s, wherever the sentences lie."""
    return np.roll(room(int(seconds / 3.3)), round(seconds * 20), axis=1)


def edges_of(summary):
    return np.array([(part.start_seconds, part.end_seconds) for part in summary.segments]).ravel()


@pytest.mark.parametrize(
    ("seed", "background", "picture"),
    [(1, "quiet", camera(1)), (2, "music", edited), (3, "noise", pan), (4, "music", lambda _: 0 * room(0))],
)
def test_parts_hold_whole_sentences(tmp_path, seed, background, picture):
    sound, sentences = talk(seed, SECONDS)
    path = write_scene(tmp_path / "talk.mp4", picture, SECONDS, sound + BACKGROUNDS[background](), rate=5)
    for budget in ("15%", "30%", "60%", "90%"):
        summary = summarize(path, budget, sampling="1")
        edges = edges_of(summary)[:, None]
        assert not ((sentences[:, 0] < edges) & (edges < sentences[:, 1])).any(), budget
        assert sum(shown_seconds(summary, *each) for each in sentences) > 0.4 * summary.budget_seconds
    assert summary.speech_seconds == pytest.approx(np.diff(sentences).sum(), rel=0.2)


def test_a_budget_shorter_than_any_sentence_is_cut_at_a_pause(tmp_path):
    sound = np.zeros(20 * SOUND_RATE)
    words, _ = talk(5, 20)
    phrases = [(start, start + 1.6) for start in np.arange(0, 18, 1.85)]
    for start, end in phrases:  # the same pause everywhere, and too short to end a sentence
        sound[round(start * SOUND_RATE) : round(end * SOUND_RATE)] = words[np.abs(words) > 0][
            : round(1.6 * SOUND_RATE)
        ]
    summary = summarize(write_scene(tmp_path / "talk.mp4", pan, 18, sound), "3s")
    assert summary.summary_seconds > 1.5
    assert not any(start + 0.1 < edge < end - 0.1 for start, end in phrases for edge in edges_of(summary))


def test_music_alone_constrains_nothing(tmp_path):
    silent, tuneful = (
        summarize(write_scene(tmp_path / f"{name}.mp4", pan, 30, sound, rate=5), "25%")
        for name, sound in (("silent", None), ("music", 0.1 * music(30)))
    )
    assert tuneful.speech_seconds == 0 and tuneful.segments == silent.segments


def test_a_cheer_lifts_what_leads_into_it_and_a_bump_does_not(tmp_path):
    def summary_with(name, seconds, loudness):
        sound = 0.01 * hiss(50)
        sound[44 * SOUND_RATE :][: round(seconds * SOUND_RATE)] += loudness * hiss(seconds, 1)
        return summarize(write_scene(tmp_path / f"{name}.mp4", pan, 50, sound, rate=5), "5s", sampling="1")

    plain = summary_with("plain", 0, 0)
    assert shown_seconds(plain, 39, 47) < 1
    assert shown_seconds(summary_with("cheer", 3, 0.1), 39, 45) > 4
    assert summary_with("bump", 0.4, 0.8).segments == plain.segments
