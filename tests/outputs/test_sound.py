"""What is heard: the same in the summary and in analysis."""

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.media import H264, PATTERN, decibels, edit_at, ffmpeg, footage_at, sound_in
from vidsum_core import VidsumError
from vidsum_core.media.listening import HEARING_RATE, heard, is_audible
from vidsum_core.media.mixing import limited
from vidsum_core.media.source import SourceFile
from vidsum_core.outputs.copy import copy_edit
from vidsum_core.outputs.encode import encode_edit

TONES = (300, 700, 1100)
TONE_DB = decibels(0.25 * np.sin(np.arange(10_000)))


def tone(hertz, level=0.25):
    return f"{level}*sin(2*PI*{hertz}*t)"


def recording(path, tracks, options=""):
    inputs = " ".join(f"-f lavfi -i 'aevalsrc={track}:s=48000:d=4'" for track in tracks)
    maps = " ".join(f"-map {index}" for index in range(len(tracks) + 1))
    return ffmpeg(f"{PATTERN} {inputs} {maps} {H264} -c:a pcm_s16le {options}", path)


def tones_in(wave, rate):
    """Each must be as loud as it was recorded, or absent."""
    levels = np.abs(np.fft.rfft(wave[rate // 4 :][: rate // 2], rate))[list(TONES)] / (rate / 4)
    assert all(level < 0.01 or level == pytest.approx(0.25, rel=0.12) for level in levels), levels
    return [hertz for hertz, level in zip(TONES, levels, strict=True) if level > 0.01]


A, B, C = map(tone, TONES)
LANGUAGES = "-metadata:s:a:0 language=eng -metadata:s:a:1 language=fra"
MIXES = {
    "a silent game and a microphone": ("mkv", ["0", B], "", "auto", [700]),
    "a camera's mono tracks": ("mov", [A, B, C], "", "auto", [300, 700, 1100]),
    "tracks in a transport stream": ("ts", [A, B], "-c:a aac", "auto", [300, 700]),
    "another language": ("mkv", [A, B], LANGUAGES, "auto", [300]),
    "the default language": (
        "mkv",
        [A, B],
        f"{LANGUAGES} -disposition:a:0 0 -disposition:a:1 default",
        "auto",
        [700],
    ),
    "a commentary": (
        "mkv",
        [A, B, C],
        "-disposition:a:1 comment -metadata:s:a:2 title=Commentary",
        "auto",
        [300],
    ),
    "one mix in two codecs": ("mp4", [A, A], "-c:a:0 aac -c:a:1 ac3", "auto", [300]),
    "a mix and its parts": ("mkv", [f"{A}+{B}", A, B], "", "auto", [300, 700]),
    "a DVD's languages": ("vob", [A, B], "-c:v mpeg2video -r 25 -c:a ac3", "auto", [300]),
    "picked": ("mkv", [A, B, C], LANGUAGES, "2,3", [700, 1100]),
    "all": ("mkv", [A, B], LANGUAGES, "all", [300, 700]),
}


@pytest.mark.parametrize(("suffix", "tracks", "options", "choice", "expected"), MIXES.values(), ids=MIXES)
def test_tracks_that_play_together_are_mixed(tmp_path, suffix, tracks, options, choice, expected):
    path = recording(tmp_path / f"clip.{suffix}", tracks, options)
    assert encode_edit(edit_at(path, (0.2, 1.2), (2, 3), sound_tracks=choice), tmp_path / "summary.mp4", 1)
    left, right = sound_in(tmp_path / "summary.mp4")
    assert tones_in(left, 48_000) == tones_in(right[48_000:], 48_000) == expected
    assert tones_in(np.concatenate(list(heard(SourceFile.of(path), 4, choice))), HEARING_RATE) == expected


def test_a_track_that_is_not_there_is_named(tmp_path):
    edit = edit_at(recording(tmp_path / "clip.mkv", [A, B]), sound_tracks="3")
    with pytest.raises(VidsumError, match=r"no sound track 3 .* give --sound-tracks 1 or 2 or auto"):
        encode_edit(edit, tmp_path / "summary.mp4", 1)


@pytest.mark.parametrize(
    ("choice", "expected"), [("auto", [("eng", 300), ("fra", 700)]), ("2", [("fra", 700)])]
)
def test_a_copy_keeps_every_track_unless_some_are_picked(tmp_path, choice, expected):
    path = recording(tmp_path / "clip.mkv", [A, B], LANGUAGES)
    assert copy_edit(edit_at(path, (0, 1), (2, 3), sound_tracks=choice), tmp_path / "summary.mkv")
    with av.open(tmp_path / "summary.mkv") as copied:
        languages = [track.language for track in copied.streams.audio]
    waves = [sound_in(tmp_path / "summary.mkv", track)[0] for track in range(len(languages))]
    assert [
        (language, *tones_in(wave, 48_000)) for language, wave in zip(languages, waves, strict=True)
    ] == expected
    assert [len(wave) / 48_000 for wave in waves] == pytest.approx([2] * len(waves), abs=0.03)


@pytest.mark.parametrize(
    ("suffix", "channels", "sounding"),
    [
        ("mkv", [A, A, *"000000"], 2),
        ("mkv", [A, A, *"0" * 14], 2),
        ("mov", [A, A, *"0000"], 2),
        ("mov", [*"00", A, *"000"], 1),
        ("mkv", [*"000", A, *"0000"], 1),
        ("mkv", [A] * 8, 8),
    ],
)
def test_many_channels_are_as_loud_as_those_that_sound(tmp_path, suffix, channels, sounding):
    encode_edit(
        edit_at(recording(tmp_path / f"clip.{suffix}", ["|".join(channels)])), tmp_path / "summary.mp4", 1
    )
    assert decibels(sound_in(tmp_path / "summary.mp4")) == pytest.approx(
        TONE_DB + 10 * np.log10(sounding / 2), abs=0.5
    )


@pytest.mark.parametrize("separator", ["|", None], ids=["channels", "tracks"])
def test_a_loud_mix_does_not_clip(tmp_path, separator):
    loud = [tone(hertz, 0.9) for hertz in TONES]
    path = recording(tmp_path / "clip.mkv", [separator.join(loud)] if separator else loud)
    encode_edit(edit_at(path), tmp_path / "summary.mp4", 1)
    left = sound_in(tmp_path / "summary.mp4")[0]
    power = np.abs(np.fft.rfft(left[48_000:96_000])) ** 2
    assert 0.7 < np.abs(left).max() < 1
    assert power[list(TONES)].sum() / power.sum() > 0.999, "distorted"


@given(st.lists(st.integers(1, 300), min_size=1, max_size=6), st.sampled_from([0.1, 3]), st.integers(0, 99))
def test_the_limiter_changes_only_what_would_clip_however_it_is_fed(lengths, level, seed):
    wave = np.random.default_rng(seed).normal(0, level, (2, sum(lengths))).astype(np.float32)
    result = np.hstack(list(limited(iter(np.split(wave, np.cumsum(lengths)[:-1], axis=1)), 1000)))
    assert result == pytest.approx(
        wave if level < 1 else np.hstack(list(limited(iter([wave]), 1000))), abs=1e-5
    )
    assert np.abs(result).max() <= 0.841


def test_an_old_phones_clip_is_copied(tmp_path):
    # AMR frames of 20 ms: a byte for the mode, and 31 of speech
    (tmp_path / "voice.amr").write_bytes(b"#!AMR\n" + (b"\x3c" + bytes(range(31))) * 200)
    path = ffmpeg(
        f"{PATTERN} -i {tmp_path}/voice.amr -vf scale=176:144,setsar=1 -c:v h263 -c:a copy",
        tmp_path / "a.3gp",
    )
    assert copy_edit(edit_at(path, (0, 2)), tmp_path / "summary.mkv")
    assert sound_in(tmp_path / "summary.mkv").shape == (1, 16_000)
    assert len(footage_at(tmp_path / "summary.mkv").frames.flags) == 20


def test_sound_that_cannot_be_decoded_counts_as_lost(tmp_path):
    path = recording(tmp_path / "clip.mkv", [A])
    path.write_bytes(path.read_bytes().replace(b"A_PCM/INT/LIT", b"A_UNHEARD/OF_"))
    assert not encode_edit(edit_at(path), tmp_path / "summary.mp4", 1) and is_audible(SourceFile.of(path))


@pytest.mark.parametrize("codec", ["g726 -b:a 32k -ar 8000", "g722 -ar 16000"])
def test_sound_whose_timestamps_count_bytes_is_heard_in_step(tmp_path, codec):
    path = recording(tmp_path / "clip.avi", [f"{A}*lt(t\\,2)+{B}*gte(t\\,2)"], f"-c:a {codec}")
    encode_edit(edit_at(path, (1.2, 3)), tmp_path / "summary.mp4", 1)
    left = sound_in(tmp_path / "summary.mp4")[0]
    assert [tones_in(left, 48_000), tones_in(left[28_800:], 48_000)] == [[300], [700]]
