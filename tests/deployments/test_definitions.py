import socket
from pathlib import Path

import pytest
import yaml

from vidsum.cli.main import main
from vidsum.deployments.definitions import prefect_yaml
from vidsum.deployments.schedule import read_schedule
from vidsum_core.base.errors import VidsumError

NIGHTLY = 'cron: "0 3 * * *"\nsource: /videos\n'


def schedule_of(tmp_path, text, encoding="utf-8"):
    (tmp_path / "retrain.yaml").write_text(text, encoding)
    return read_schedule(tmp_path / "retrain.yaml", "retrain")


def test_the_committed_prefect_yaml_is_current(home, capsys):
    assert main(["serve", "--print-yaml"]) == 0
    committed = (Path(__file__).parents[2] / "prefect.yaml").read_text()
    assert capsys.readouterr().out == committed, "run: vidsum serve --print-yaml > prefect.yaml"


def test_the_schedule_reaches_prefect_yaml_with_paths_made_absolute(tmp_path):
    text = "cron: 0 3 * * 1\ntimezone: Europe/Rome\n"
    text += "source: [videos, s3://bucket/a]\nlabels: labels.csv\nmodel: linear"
    retrain = yaml.safe_load(prefect_yaml(schedule_of(tmp_path, text)))["deployments"][-1]
    assert retrain["schedules"] == [{"cron": "0 3 * * 1", "timezone": "Europe/Rome", "active": True}]
    assert retrain["parameters"] == {
        "source": [str(tmp_path / "videos"), "s3://bucket/a"],
        "labels": str(tmp_path / "labels.csv"),
        "model": "linear",
    }


def test_summaries_are_scheduled_in_a_deployment_of_their_own(home, capsys):
    home.mkdir()
    (home / "summarize.yaml").write_text(NIGHTLY + "out: summaries\nbudget: 2m\nmodel: my-model\n")
    assert main(["serve", "--print-yaml"]) == 0
    by_hand, *_, scheduled = yaml.safe_load(capsys.readouterr().out)["deployments"]
    assert by_hand["entrypoint"] == scheduled["entrypoint"] and "parameters" not in by_hand
    assert (scheduled["name"], scheduled["schedules"][0]["cron"]) == ("scheduled", "0 3 * * *")
    assert [scheduled["parameters"][name] for name in ("out", "model")] == [
        f"{home}/summaries",
        f"{home}/my-model",
    ]
    (home / "summarize.yaml").write_text(NIGHTLY)
    assert main(["serve", "--print-yaml"]) == 2
    assert "summarize.yaml: out is required" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_type_it(tmp_path, encoding):
    text = "# nightly\r\n\r\nCron: 0 3 * * *\r\nSource: /videos \r\nleast-videos: 12\r\nlabels:\r\n"
    schedule = schedule_of(tmp_path, text, encoding)
    assert (schedule.cron, schedule.parameters) == ("0 3 * * *", {"source": "/videos", "least_videos": 12})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "say when to retrain"),
        ("cron: */5 * * * *", "line 1 is not YAML.*quote the schedule"),
        ("cron: nightly\nsource: /videos", "cron 'nightly' must give minute"),
        ('cron: "0 3 * * *"', "source is required"),
        (NIGHTLY + "timezone: Rome", "timezone 'Rome' must be a name"),
        (NIGHTLY + "lables: x.csv", "there is no setting 'lables'"),
        (NIGHTLY + "model: adsum", "model 'adsum' should be"),
        (NIGHTLY + "model: linear\nepochs: 3", "linear has no setting"),
        (NIGHTLY + "format_version: 2", "upgrade vidsum"),
    ],
)
def test_a_bad_schedule_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(VidsumError, match=r"retrain\.yaml.*" + message):
        schedule_of(tmp_path, text)


@pytest.fixture
def keep_sigterm(monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)


@pytest.mark.parametrize(("flag", "other"), [("--port", "--mlflow-port"), ("--mlflow-port", "--port")])
def test_a_taken_port_is_named_and_nothing_starts(home, capsys, keep_sigterm, flag, other):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", flag, str(port), other, "0"]) == 2
    assert f"vidsum: port {port} is taken: choose another with {flag}\n" in capsys.readouterr().err
    assert not list(home.rglob("*.log"))
