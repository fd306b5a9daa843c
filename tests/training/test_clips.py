from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.training.planted import brief, planted
from vidsum_core.training.clips import Clips
from vidsum_core.training.recipes import settings_for


def epoch(examples, seed=0, supervised=True, **settings):
    clips = Clips(examples, settings_for(brief("adsum-m", **settings)), supervised)
    return list(clips.epoch(np.random.default_rng(seed), torch.device("cpu")))


@given(lengths=st.lists(st.integers(1, 40), min_size=1, max_size=4), seed=st.integers(0, 99))
def test_clips_are_unbroken_stretches_with_their_own_targets_and_cover_each_video(lengths, seed):
    examples, seen = [planted(number, length) for number, length in enumerate(lengths)], set()
    places = {target: (each, at) for each in examples for at, target in enumerate(each.targets.tolist())}
    for batch in epoch(examples, seed):
        for rows, real, targets in zip(*batch, strict=True):
            example, first = places[targets[0].item()]
            span = slice(first, first + 12)
            assert real.sum() == min(len(example.features), 12)
            assert np.array_equal(rows[real], example.features.vectors(span))
            assert np.array_equal(targets[real], example.targets[span])
            assert targets[~real].isnan().all()
            seen.add(example.name)
    assert len(seen) == len(examples)


def test_a_few_labels_in_a_long_video_cost_one_batch_and_every_clip_has_some():
    example = planted(0, length=5000)
    targets = np.where(np.isin(np.arange(5000), [0, 700, 4999]), example.targets, np.nan)
    (batch,) = epoch([replace(example, targets=targets)], batch_size=32)
    assert (~batch.targets.isnan()).any(dim=1).all()


def test_without_supervision_no_target_is_in_a_batch():
    assert all(batch.targets.isnan().all() for batch in epoch([planted(0)], supervised=False))


@pytest.mark.parametrize(("width", "hidden"), [(12, 0), (128, 0.5), (1000, 0.9)])
def test_dropout_hides_a_feature_for_a_whole_clip_and_spares_narrow_vectors(width, hidden):
    (batch,) = epoch([planted(0, length=12, width=width)], dropout=0.9, batch_size=32)
    zero = batch.rows == 0
    assert torch.equal(zero.any(dim=1), zero.all(dim=1))
    assert zero.float().mean() == pytest.approx(hidden, abs=0.03)
    assert batch.rows.mean() == pytest.approx(1, abs=0.1)
