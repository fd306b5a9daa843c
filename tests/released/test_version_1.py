"""What the first release stored still opens, and the Python names that its manual showed still work."""

import json

import duckdb
import numpy as np
import pandas as pd
import pytest

import vidsum_core
from vidsum.cli.main import main
from vidsum.tasks.tracking import tracking_uri
from vidsum_core.archive.plan import plan_archive
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.evaluation.evaluate import EvaluateOptions, Evaluation, evaluate
from vidsum_core.models.saved import load_model
from vidsum_core.runner.local import this_process
from vidsum_core.runner.run import Run
from vidsum_core.settings import ArchiveOptions
from vidsum_core.training.fit import fit
from vidsum_core.training.options import TrainingOptions

FIRST_SPACE = {"backbone": "resnet18.a1_in1k", "input_size": 96, "sampling": "2"}


def contents(folder, pattern="*"):
    return {path: path.read_bytes() for path in folder.rglob(pattern) if path.is_file()}


def test_stored_features_are_used_as_they_are(released):
    before = contents(released / "home/store/features")
    summary = vidsum_core.summarize("videos/rome.mp4", budget="40%", **FIRST_SPACE)
    assert 0 < sum(part.end_seconds - part.start_seconds for part in summary.segments) <= 3.2
    assert contents(released / "home/store/features") == before


def test_old_and_new_features_are_one_table(released):
    vidsum_core.summarize("videos/rome.mp4", sampling="1")
    query = "select count(*), min(length) > 0 from 'home/store/features/*/*.parquet' group by content, feature_space"
    assert sorted(duckdb.sql(query).fetchall()) == [(8, True), (16, True), (16, True)]
    assert len(pd.read_parquet("home/store/features")) == 40


def test_a_summary_reads_whole(released):
    path = released / "summaries/rome.mp4/summary.json"
    stored, read = json.loads(path.read_text()), vidsum_core.Summary.read(path).model_dump(mode="json")
    assert {name: read[name] for name in stored} == stored


def test_a_run_into_the_output_folder_keeps_its_rows_and_results(released):
    rows, others = pd.read_parquet("summaries/manifest.parquet"), contents(released / "summaries/trips")
    (released / "new.mp4").write_bytes((released / "videos/rome.mp4").read_bytes())
    vidsum_core.summarize("new.mp4", out="summaries", video=False)
    now = pd.read_parquet("summaries/manifest.parquet").set_index("folder")
    kept = ["status", "error", "duration_seconds", "summary_seconds", "model", "render_seconds"]
    pd.testing.assert_frame_equal(now.loc[rows.folder, kept], rows.set_index("folder")[kept])
    assert contents(released / "summaries/trips") == others


@pytest.mark.parametrize("name", ["linear-model", "adsum"])
def test_a_model_gives_the_scores_that_it_gave(released, name):
    features = read_dataset("mine.h5").videos[0].example().features
    expected = json.loads((released / "scores.json").read_text())[name]
    assert load_model(name).score(features) == pytest.approx(expected, abs=1e-3)
    assert vidsum_core.summarize("videos/rome.mp4", model=name).feature_space == features.space


def test_a_data_set_trains_and_evaluates(released):
    dataset = read_dataset("mine.h5")
    assert dataset.fingerprint == "230f8ea2bd7d7654c0856903395f9269"
    examples = [video.example() for video in dataset.videos]
    fit(examples[1:], examples[:1], TrainingOptions(model="linear")).save("my-model")
    mine, plain = (
        evaluate(EvaluateOptions(dataset="mine.h5", model=name)) for name in ("my-model", "salience")
    )
    assert isinstance(mine, Evaluation)
    lead = mine.summary()["kendall_tau"] - plain.summary()["kendall_tau"]
    assert mine.gain_over(plain).mean == pytest.approx(lead)


def test_the_registry_gives_its_champion_and_versions(released, capsys):
    import mlflow

    assert main(["models", "show", "champion"]) == 0
    assert "models:/vidsum/1" in capsys.readouterr().out
    features = read_dataset("mine.h5").videos[0].features
    mlflow.set_tracking_uri(tracking_uri())
    try:
        scores = mlflow.pyfunc.load_model("models:/vidsum/2").predict(features.vectors())
    finally:
        mlflow.set_tracking_uri(None)
    assert scores == pytest.approx(json.loads((released / "scores.json").read_text())["adsum"], abs=1e-3)


def test_the_other_names_of_the_manual():
    assert vidsum_core.kts(np.repeat(np.eye(3), [40, 25, 60], axis=0)).tolist() == [40, 65]
    with pytest.raises(vidsum_core.VidsumError):
        vidsum_core.summarize("nowhere.mp4")


def run_again(source="videos", **settings):
    options = ArchiveOptions(
        source=source, out="summaries", **{"budget": "40%", "keyframes": True} | settings
    )
    run = Run(plan_archive(options))
    run.work(this_process)
    return run


def test_an_upgrade_keeps_summaries_until_redo(released):
    videos, features = (
        contents(released / "summaries", "summary.mp4"),
        contents(released / "home/store/features"),
    )
    parts = vidsum_core.Summary.read("summaries/rome.mp4/summary.json").segments
    times = {path: path.stat().st_mtime_ns for path in videos}
    # Unpacking has touched the sources. Then nothing changes, and then the archive moves.
    for source, done in [("videos", 2), ("videos", 0), ("moved", 2)]:
        (released / "videos").rename(released / source)
        run = run_again(source)
        assert run.tally.done == done
        assert run.notes() == ["2 summaries are by an earlier method of vidsum: --redo chooses again"]
    assert vidsum_core.Summary.read("summaries/rome.mp4/summary.json").segments == parts
    assert {path: path.stat().st_mtime_ns for path in videos} == times
    assert contents(released / "home/store/features") == features
    assert run_again("moved", redo=True).tally.outdated == 0 and run_again("moved").notes() == []
    assert all(path.stat().st_mtime_ns > time for path, time in times.items())


def test_an_edit_of_the_same_size_is_kept_and_untouched_files_are_replaced(released):
    edl = released / "summaries/rome.mp4/summary.edl"
    edl.write_bytes(edited := edl.read_bytes().replace(b"00:00:0", b"00:00:5", 1))
    run_again(budget="20%")
    assert contents(released / "summaries", "e*-*") == {edl.with_name("edited-summary.edl"): edited}


def test_other_settings_replace_an_earlier_methods_summaries(released):
    run = run_again(budget="20%")
    assert (run.tally.done, run.tally.outdated) == (2, 0)
