from pathlib import Path
from types import SimpleNamespace

import pytest

from vidsum.flows import deployable
from vidsum.flows.retrain import RetrainParameters
from vidsum.flows.summarize import SummarizeParameters
from vidsum.flows.train import EvaluateParameters, TrainParameters
from vidsum_core.base.errors import VidsumError


@pytest.fixture
def deployed(monkeypatch):
    monkeypatch.setattr(deployable, "deployment", SimpleNamespace(id="some deployment"))


@pytest.mark.parametrize(
    ("parameters", "values", "named"),
    [
        (SummarizeParameters, {"source": "/videos", "out": "here"}, "out 'here'"),
        (SummarizeParameters, {"source": ["/videos", "more"], "out": "/out"}, "source 'more'"),
        (SummarizeParameters, {"source": "/videos", "out": "/out", "model": "mine"}, "model 'mine'"),
        (TrainParameters, {"dataset": ["a.h5"]}, "dataset 'a.h5'"),
        (EvaluateParameters, {"dataset": "/a.h5", "model": "linear", "splits": "s.yml"}, "splits 's.yml'"),
        (RetrainParameters, {"source": "/videos", "labels": "labels.csv"}, "labels 'labels.csv'"),
    ],
)
def test_a_deployment_refuses_a_relative_path(deployed, parameters, values, named):
    with pytest.raises(VidsumError, match=f"^{named} must be an absolute path"):
        parameters.checked(**values)


def test_urls_registry_uris_and_the_home_folder_are_not_relative(deployed):
    values = {"source": ["s3://bucket/a", "~/videos"], "out": "/out", "model": "models:/vidsum@champion"}
    options = SummarizeParameters.checked(**values)
    assert (options.sources, options.model) == (
        ["s3://bucket/a", str(Path.home() / "videos")],
        values["model"],
    )


def test_the_line_breaks_of_the_forms_text_boxes_are_dropped(deployed):
    values = {"source": ["/my videos \n"], "out": "/out\r\n", "model": "salience\n", "include": ["*.mp4\n"]}
    options = SummarizeParameters.checked(**values)
    assert (options.sources, options.out, options.model) == (["/my videos "], Path("/out"), "salience")
    assert list(options.include) == ["*.mp4"]


def test_a_flow_that_is_called_directly_takes_relative_paths():
    assert TrainParameters.checked(dataset="a.h5").dataset == Path("a.h5")
