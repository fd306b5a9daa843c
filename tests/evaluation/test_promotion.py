from dataclasses import dataclass, replace

import numpy as np
import pytest

from tests.datasets.made import field_file
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.evaluation.promotion import Contender, judge_challenger


@dataclass
class Noisy:
    """Reads the feature that gives the ratings away, through noise."""

    noise: float
    seed: int = 0

    def __post_init__(self):
        self.random = np.random.default_rng(self.seed)

    def score(self, features):
        return features.vectors()[:, 0] + self.random.normal(0, self.noise, len(features))


@pytest.fixture(scope="module")
def held_out(tmp_path_factory):
    return read_dataset(field_file(tmp_path_factory.mktemp("data") / "made.h5", 10)).videos


def verdict(held_out, challenger, *rivals, least=8):
    contenders = [Contender(f"rival {number}", rival) for number, rival in enumerate(rivals, 1)]
    return judge_challenger(Contender("challenger", challenger), contenders, held_out, least)


def test_a_clearly_better_challenger_is_promoted_with_its_figures(held_out):
    found = verdict(held_out, Noisy(0), Noisy(2))
    assert found.promote and found.gains["rival 1"].low > 0
    assert str(found).startswith("promoted: better than rival 1 on 10 held-out videos (tau +0.")


@pytest.mark.parametrize(("noise", "relation"), [(2, "worse than"), (0, "not told apart from")])
def test_a_worse_or_equal_challenger_is_not(held_out, noise, relation):
    assert str(verdict(held_out, Noisy(noise), Noisy(0))).startswith(f"not promoted: {relation} rival 1")


def test_it_must_beat_every_rival(held_out):
    found = verdict(held_out, Noisy(1), Noisy(9), Noisy(0))
    assert (
        not found.promote and "better than rival 1" in found.reason and "worse than rival 2" in found.reason
    )


def test_luck_is_seldom_enough(held_out):
    verdicts = [verdict(held_out, Noisy(1, seed), Noisy(1, 100 + seed)) for seed in range(40)]
    assert sum(found.gains["rival 1"].mean > 0 for found in verdicts) > 10
    assert sum(found.promote for found in verdicts) <= 4


def test_the_least_number_of_videos_is_exact(held_out):
    assert verdict(held_out[:8], Noisy(0), Noisy(2)).promote
    assert str(verdict(held_out[:7], Noisy(0), Noisy(2))) == (
        "not promoted: only 7 held-out videos can compare it with rival 1, and 8 are needed"
    )


def test_copies_of_a_video_count_once(held_out):
    assert not verdict(held_out[:4] * 3, Noisy(0), Noisy(2)).promote


def test_a_video_that_the_champion_trained_on_does_not_judge_it(held_out):
    champion = Contender("champion", Noisy(2), [video.example().name for video in held_out[:3]])
    found = judge_challenger(
        Contender("new", Noisy(0)), [champion, Contender("other", Noisy(2))], held_out, 8
    )
    assert [gain.video_count for gain in found.gains.values()] == [7, 10]
    assert not found.promote


def test_without_labels_there_is_no_evidence(held_out):
    unlabelled = [replace(video, targets=None, ratings=None, summaries=None) for video in held_out]
    assert str(verdict(unlabelled, Noisy(0), Noisy(2))).startswith(
        "not promoted: no held-out video has labels"
    )
