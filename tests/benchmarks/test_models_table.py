import numpy as np

from benchmarks import models
from tests.datasets.made import field_file
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.evaluation.evaluate import evaluate
from vidsum_core.evaluation.options import EvaluateOptions


def test_the_tables_show_the_evaluators_figures(tmp_path, monkeypatch):
    dataset = field_file(tmp_path / "data.h5", 5)
    videos = read_dataset(dataset).videos
    monkeypatch.setattr(models, "CURVE", [(4, False)])
    monkeypatch.setattr(models, "ABLATIONS", {"linear": {}})
    found = evaluate(EvaluateOptions.checked(dataset=dataset, model="linear", random_draws=1))
    assert f"| linear | {found.figures().kendall_tau:.3f} |" in list(models.ablations(videos, 1))[1]
    gain = float(list(models.learning_curve(videos, "linear", 1))[1].split("|")[2])
    assert abs(gain - found.gain_over("salience").mean) < 0.01


def test_marks_keep_what_the_annotator_rated_above_what_they_drop(tmp_path):
    [video] = read_dataset(field_file(tmp_path / "data.h5", 1)).videos
    marks = models.marked(video, np.random.default_rng(0), 0).targets
    assert video.targets[marks == 1].mean() > video.targets[marks == 0].mean()
    assert np.isnan(marks).any()
