from pathlib import Path

import h5py
import numpy as np
import pytest

from tests.datasets.made import field_file
from vidsum.cli.main import main
from vidsum.tasks.registry import default_champion
from vidsum.tasks.tracking import connected, mlflow_folder, tracking_uri
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.machine import vidsum_home
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.datasets.values import identity_in
from vidsum_core.models.saved import load_model
from vidsum_core.store.space import FeatureSpace


@pytest.fixture(scope="module")
def trained(train):
    return train("logged", seed=7)


def runs_of(name):
    with connected() as client:
        return client.search_runs([client.get_experiment_by_name(name).experiment_id])


def test_the_run_has_settings_data_figures_baselines_plots_and_a_model_without_pickle(trained, dataset):
    [run] = runs_of("logged")
    assert run.info.status == "FINISHED"
    assert run.data.params["seed"] == "7" and "settings.ridge" in run.data.params
    assert run.data.params["data_fingerprint"] == read_dataset(dataset).fingerprint
    assert run.data.metrics["held_out/kendall_tau"] == trained.evaluation.figures().kendall_tau > 0.5
    assert {
        "loss",
        "held_out/salience/kendall_tau",
        "held_out/random/kendall_tau",
        "held_out/human/f_score_mean",
    } <= set(run.data.metrics)
    folder = mlflow_folder() / "artifacts" / run.info.run_id / "artifacts"
    assert {path.name for path in (folder / "model").iterdir()} == {
        "MLmodel",
        "model.json",
        "model.safetensors",
    }
    assert len((folder / "held_out/videos.csv").read_text().splitlines()) == 1 + 6
    assert len(list(folder.glob("held_out/plots/*.png"))) == 6
    assert not Path("mlruns").exists()


def test_it_is_tested_on_videos_that_it_never_saw(trained):
    tested = {result.video.identity for result in trained.evaluation.results if result.fold is None}
    assert tested and not tested & set(map(identity_in, trained.model.card.trained_on))


def test_an_interrupted_network_resumes_in_its_run_and_loads_through_pyfunc(train, monkeypatch):
    def interrupt(epoch, figures):
        if epoch == 2:
            raise KeyboardInterrupt

    settings, epochs = {"model": "adsum-m", "epochs": 3, "batch_size": 4, "folds": 0}, []
    with pytest.raises(KeyboardInterrupt):
        train("resumed", interrupt, **settings)
    assert [run.info.status for run in runs_of("resumed")] == ["KILLED"]
    resumed = train("resumed", lambda epoch, _: epochs.append(epoch), **settings)
    assert epochs == [3] and not list(vidsum_home().glob("checkpoints/*.safetensors"))
    [run] = runs_of("resumed")
    with connected() as client:
        assert sorted(point.step for point in client.get_metric_history(run.info.run_id, "loss")) == [1, 2, 3]
    assert resumed.model.card == train("resumed", **settings).model.card

    import mlflow.pyfunc

    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_uri())
    loaded, features = mlflow.pyfunc.load_model("models:/resumed/1"), resumed.fold.test[0].features
    np.testing.assert_allclose(loaded.predict(features.vectors()), resumed.model.score(features), atol=1e-3)
    for length in (1, 7, 1001):
        assert loaded.predict(np.random.default_rng(0).random((length, 8))).shape == (length,)
    with pytest.raises(VidsumError, match=r"shape \(samples, 8\)"):
        loaded.predict(np.ones((5, 9)))


def test_the_command_also_writes_a_folder_and_cross_validates_with_nothing_held_out(
    dataset, tmp_path, capsys
):
    flags = "--model", "linear", "--name", "written", "--held-out-share", "0", "--out", str(tmp_path)
    assert main(["train", str(dataset), *flags]) == 0
    printed = capsys.readouterr().out
    assert "Registered models:/written/1" in printed and "(0 held out, 6 by cross-validation)" in printed
    assert len(load_model(tmp_path).card.trained_on) == 6


def test_promotion_is_suggested_only_on_evidence_and_a_worse_model_needs_force(tmp_path, capsys):
    def run(*words, code=0):
        assert main([*map(str, words), "--name", "weighed"]) == code
        printed = capsys.readouterr()
        return printed.out + printed.err

    def dataset(name, count, **changes):
        path = field_file(tmp_path / name, count, **changes)
        with h5py.File(path, "a") as file:
            file.attrs.update(format_version=1, feature_space=FeatureSpace(backbone="made").model_dump_json())
        return path

    few = run("train", dataset("few.h5", 4))
    assert " salience " in few and "but 8 videos are needed" in few and "models promote" not in few
    enough = dataset("enough.h5", 8)
    printed = run("train", enough)
    assert "Trained linear" in printed and "vidsum models promote models:/weighed/2" in printed
    printed = run("models", "promote", 2)
    assert "better than salience on 8 videos" in printed and "in place of" not in printed
    assert "use it only with --model models:/weighed@champion" in printed

    printed = run("train", enough, "--smoothing-seconds", 30)
    assert "worse than models:/weighed/2 on 8 videos" in printed and "models promote" not in printed
    assert "--force promotes it anyway" in run("models", "promote", 3, code=2)
    assert default_champion("weighed").version == 2
    assert "in place of models:/weighed/2" in run("models", "promote", 3, "--force")
    assert "has not been compared with models:/weighed/3" in run("models", "promote", 1)
    printed = run("train", field_file(tmp_path / "other.h5", 8), "--folds", 0)
    assert "models:/weighed/1 reads other features" in printed


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--out", "."], "is not a model of vidsum's"),
        (["--out", "model.json"], "is a file"),
        (["--name", "a/b"], "name 'a/b' must be"),
        (["--model", "linear", "--epochs", "2"], "linear has no setting --epochs"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(
    dataset, home, monkeypatch, capsys, flags, message
):
    monkeypatch.chdir(home.parent)
    Path("model.json").write_text("mine")
    assert main(["train", str(dataset), *flags]) == 2
    assert message in capsys.readouterr().err
    assert Path("model.json").read_text() == "mine" and not home.exists()


def test_a_model_in_out_is_set_aside_and_still_loads(dataset, tmp_path, capsys):
    out, hashes = tmp_path / "model", []
    for share in ("0.2", "0.5"):
        words = [
            "train",
            dataset,
            "--model",
            "linear",
            "--name",
            "twice",
            "--held-out-share",
            share,
            "--out",
            out,
        ]
        assert main(list(map(str, words))) == 0
        hashes.append(load_model(out).card.weights_hash)
    assert load_model(out / "earlier-1").card.weights_hash == hashes[0] != hashes[1]
    assert f"now in {out / 'earlier-1'}" in capsys.readouterr().out
