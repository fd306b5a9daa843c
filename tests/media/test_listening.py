import numpy as np
import pytest

from tests.support.clips import Clip, time_in, write_clip
from vidsum_core.media.listening import HEARING_RATE, heard
from vidsum_core.media.source import SourceFile


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_sound_is_heard_at_its_time_and_silence_fills_the_rest(tmp_path, suffix):
    path = write_clip(tmp_path / f"a.{suffix}", Clip(suffix, seconds=12, sound_span=(2, 12)))
    wave = np.concatenate(list(heard(SourceFile.of(path), 11)))
    assert len(wave) == 11 * HEARING_RATE
    times = [time_in(wave[seconds * HEARING_RATE - 800 :][:1600], HEARING_RATE) for seconds in (1, 3, 7, 10)]
    assert times[0] is None and times[1:] == pytest.approx([3, 7, 10], abs=0.05)
