"""The evaluator against answers that others got."""

import h5py
import numpy as np
import pytest

from vidsum_core.datasets.hdf5 import read_dataset, write_dataset
from vidsum_core.datasets.importing import import_dataset
from vidsum_core.datasets.options import ImportOptions
from vidsum_core.datasets.split_files import coverage_notes, read_splits
from vidsum_core.evaluation.evaluate import evaluate
from vidsum_core.evaluation.options import EvaluateOptions


def test_csnets_scores_give_its_summaries_and_f_scores(real_data, tmp_path):
    summe, out = real_data / "summe", tmp_path / "summe.h5"
    options = ImportOptions(annotations=summe / "GT", like=summe / "change_points.json", out=out)
    write_dataset(import_dataset(options), out)
    files = sorted((summe / "csnet_results").glob("*.h5"))
    evaluation = evaluate(EvaluateOptions(dataset=out, scores=files, random_draws=1))
    results = {result.video.key: result for result in evaluation.results}
    for path in files:
        with h5py.File(path) as file:
            for key, theirs in file.items():
                ours = results.pop(key)
                assert np.array_equal(ours.chosen, theirs["machine_summary"][()])
                assert ours.model.f_score_max == pytest.approx(theirs["fscore"][()], abs=1e-3)
    assert (len(evaluation.results), results) == (25, {})
    assert evaluation.figures().f_score_max == pytest.approx(43.74, abs=0.005)


def test_tvsum_gives_the_published_human_figures(real_data):
    path = real_data / "tvsum/tvsum_i3d.h5"
    evaluation = evaluate(EvaluateOptions(dataset=path, model="salience", random_draws=10))
    assert evaluation.figures("human")[2:4] == pytest.approx((0.177, 0.204), abs=0.0005)
    assert evaluation.figures("random")[2:4] == pytest.approx((0, 0), abs=0.01)
    assert [evaluation.figures(who).gain for who in ("random", "human")] == pytest.approx((0, 0.41), abs=0.04)
    assert evaluation.figures().kendall_tau >= 0.17


def test_tvsums_mat_file_gives_the_same_videos_under_the_same_keys(real_data, tmp_path):
    options = ImportOptions(annotations=real_data / "tvsum/ydata-tvsum50.mat", out=tmp_path / "t.h5")
    known = read_dataset(real_data / "tvsum/tvsum_i3d.h5").videos
    for ours, theirs in zip(import_dataset(options).videos, known, strict=True):
        assert (ours.key, ours.name) == (theirs.key, theirs.name)
        assert np.array_equal(ours.ratings, theirs.ratings)


@pytest.mark.parametrize("name", ["tvsum.yml", "tvsum_splits.json"])
def test_the_public_splits_overlap_and_leave_videos_out(real_data, name):
    datasets = [read_dataset(real_data / "tvsum/tvsum_i3d.h5")]
    splits = read_splits(real_data / "splits" / name, datasets)
    assert [(len(split.train), len(split.test)) for split in splits] == [(40, 10)] * 5
    assert len(coverage_notes([split.test for split in splits], datasets)) == 2
