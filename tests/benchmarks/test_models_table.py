import pytest

from benchmarks import models
from tests.datasets.made import field_file
from vidsum_core.evaluation.evaluate import evaluate
from vidsum_core.evaluation.options import EvaluateOptions
from vidsum_core.training.recipes import settings_for


def test_the_table_shows_the_evaluators_figures_and_resumes_from_its_file(tmp_path, monkeypatch):
    dataset, file = field_file(tmp_path / "data.h5"), tmp_path / "runs.json"
    table = models.table(models.Runs(dataset, file), [models.LINEAR])
    tau = evaluate(EvaluateOptions.checked(dataset=dataset, model="linear")).figures().kendall_tau
    assert f"| `linear` | {tau:.3f} |" in table
    monkeypatch.setattr(models, "evaluate", lambda _: pytest.fail("a finished run was repeated"))
    assert models.table(models.Runs(dataset, file), [models.LINEAR]) == table


def test_each_row_is_a_model_of_its_own_that_can_be_trained():
    rows = [row for row in models.ROWS if row is not models.SALIENCE]
    options = [EvaluateOptions.checked(dataset="data.h5", **row.settings).training() for row in rows]
    assert len({settings_for(each) for each in options}) == len(rows)
