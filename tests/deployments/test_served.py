"""A first day with `vidsum serve`. One service is shared, and each test goes on from the one before."""

import json
import signal
from contextlib import contextmanager

import httpx
import numpy as np
import psutil
import pytest
import yaml

from tests.datasets.made import field_file
from tests.deployments.scenes import HELD_OUT, HELD_OUT_SHARE, write_labels
from tests.deployments.servers import Terminal, eventually, family_of
from tests.support.commands import dead_proxy, free_port
from vidsum_core import Reel, summarize
from vidsum_core.base.heartbeat import locked
from vidsum_core.editing.summary import Summary

pytestmark = pytest.mark.slow

FLOWS = ("summarize-archive", "make-reel", "extract-features", "train-model", "evaluate-model", "retrain")
ENDED = ("COMPLETED", "FAILED", "CRASHED")


@pytest.fixture(scope="module")
def terminal(tmp_path_factory, videos):
    """Behind a proxy that is down, once the weights have been fetched."""
    summarize(videos[0].path, store=tmp_path_factory.mktemp("store"))
    return Terminal(tmp_path_factory.mktemp("served"), **dead_proxy())


@pytest.fixture(scope="module")
def archive(videos):
    return videos[0].path.parent


@pytest.fixture(scope="module")
def served(terminal, archive):
    (terminal.folder / "home" / "labels").mkdir(parents=True)
    schedule = {"cron": "* * * * *", "source": str(archive), "labels": "labels", "model": "adsum-m"}
    schedule |= {"held_out_share": HELD_OUT_SHARE, "least_videos": HELD_OUT}
    (terminal.folder / "home" / "retrain.yaml").write_text(yaml.safe_dump(schedule))
    with terminal.serving() as served:
        yield served


@pytest.fixture
def labels(terminal):
    return terminal.folder / "home" / "labels" / "labels.csv"


def champion(served):
    address = f"{served.mlflow_url}/api/2.0/mlflow/registered-models/get?name=vidsum"
    aliases = httpx.get(address, trust_env=False).json()["registered_model"].get("aliases", [])
    return next((int(alias["version"]) for alias in aliases if alias["alias"] == "champion"), None)


def stored_features(terminal):
    return {
        path: path.stat().st_mtime_ns for path in (terminal.folder / "home/store/features").rglob("*.parquet")
    }


def models_in(out):
    return {Summary.read(path).model for path in out.glob("*/summary.json")}


def test_it_serves_both_pages_and_described_deployments_on_loopback_only(served):
    for page in (served.prefect_url, served.mlflow_url):
        response = httpx.get(page, headers={"Accept": "text/html"}, follow_redirects=True, trust_env=False)
        assert response.status_code == 200 and "<script" in response.text
        assert httpx.get(
            f"{page}/api/health", headers={"Host": "other.test"}, trust_env=False
        ).is_client_error
    for flow in FLOWS:
        parameters = served.api.deployment(flow)["parameter_openapi_schema"]["properties"]
        assert all(spec["description"] and {"type", "anyOf"} & set(spec) for spec in parameters.values())
    sockets = [each for process in family_of(served.process) for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_a_second_service_is_refused(terminal, served):
    assert "already running" in terminal.run("vidsum", "serve", "--port", 0, status=2).stderr


def test_the_printed_command_makes_summaries(terminal, served, archive, videos):
    out = terminal.folder / "out"
    command = "\n".join(line for line in served.printed.splitlines() if line.startswith("  "))
    assert "prefect deployment run summarize-archive/default" in command and "--watch" in command
    terminal.run("sh", "-c", command.replace("=/videos", f"={archive}").replace("=/summaries", f"={out}"))
    assert len(list(out.glob("*/summary.mp4"))) == len(videos)
    assert models_in(out) == {"salience"}
    [run] = served.api.runs("summarize-archive", "COMPLETED")
    assert run["state_name"] == "Completed" and run["state"]["message"].endswith("with salience")
    assert {artifact["type"] for artifact in served.api.of_run("artifacts", run)} == {"progress", "table"}


def test_a_reel_is_made_by_its_deployment(terminal, served, archive):
    out = terminal.folder / "reel"
    command = "\n".join(line for line in served.printed.splitlines() if line.startswith("  "))
    command = command.replace("summarize-archive/", "make-reel/").replace("=/videos", f"={archive}")
    terminal.run("sh", "-c", command.replace("=/summaries", f"={out} -p budget=6s"))
    [run] = served.api.runs("make-reel", "COMPLETED")
    assert run["state"]["message"].endswith("reel.mp4") and (out / "reel.mp4").exists()
    assert 3 < Reel.read(out / "reel.json").duration_seconds <= 6


def test_the_schedule_fires_and_waits_for_labels(served):
    first = eventually(lambda: served.api.runs("retrain", *ENDED), "a scheduled run")[0]
    assert first["auto_scheduled"] and first["state_type"] == "COMPLETED"
    assert "there are no labels" in first["state"]["message"]


def test_the_schedule_picks_up_labels_and_promotes_adsum(served, videos, labels):
    write_labels(labels, videos)

    def with_labels():
        return [
            run for run in served.api.runs("retrain", *ENDED) if "no labels" not in run["state"]["message"]
        ]

    run = eventually(with_labels, "a scheduled run with labels")[0]
    deployment = served.api.deployment("retrain")
    served.api.call(
        "PATCH", f"/deployments/{deployment['id']}/schedules/{deployment['schedules'][0]['id']}", active=False
    )
    assert run["auto_scheduled"]
    assert run["state"]["message"].startswith(
        "models:/vidsum/1 was promoted: better than salience on 12 videos"
    )
    assert champion(served) == 1
    assert served.api.runs("extract-features", "COMPLETED")
    eventually(
        lambda: {"train", "challenge"} <= {task["name"] for task in served.api.of_run("task_runs", run)},
        "tasks",
    )
    eventually(lambda: not served.api.runs("retrain", "PENDING", "RUNNING"), "the last scheduled run")


def test_the_next_run_takes_the_champion_and_moves_toward_the_labels(terminal, served, archive, videos):
    out, features = terminal.folder / "out", stored_features(terminal)
    held_out = [video for video in videos if video.held_out]
    before = np.mean([video.wanted_share(out) for video in held_out])
    run = served.api.finish("summarize-archive", source=archive, out=out)
    after = np.mean([video.wanted_share(out) for video in held_out])
    print(f"wanted share of the held-out summaries: {before:.2f} before, {after:.2f} after")
    assert run["state"]["message"].endswith("with models:/vidsum/1")
    assert models_in(out) == {"models:/vidsum/1"}
    assert before < 0.4 and after > 0.8
    assert len(features) == len(videos) and stored_features(terminal) == features


def test_the_command_resolves_the_alias_and_reports_to_the_service(terminal, served, archive):
    runs = len(served.api.runs("summarize-archive", "COMPLETED"))
    flags = "--model", "models:/vidsum@champion", "--no-video", "--workers", 1
    terminal.run("vidsum", "summarize", archive, "--out", "by-alias", *flags)
    assert models_in(terminal.folder / "by-alias") == {"models:/vidsum/1"}
    assert len(served.api.runs("summarize-archive", "COMPLETED")) == runs + 1


def test_a_worse_challenger_is_registered_but_not_promoted(served, videos, labels):
    write_labels(labels, videos, mislead=True)
    message = served.api.finish("retrain", model="linear")["state"]["message"]
    assert message.startswith("models:/vidsum/2 was not promoted: worse than models:/vidsum/1 on 5 videos")
    assert champion(served) == 1


def test_a_better_challenger_replaces_a_bad_champion(terminal, served, videos, labels):
    terminal.run("vidsum", "models", "promote", 2, "--force")
    write_labels(labels, videos)
    message = served.api.finish("retrain", model="linear")["state"]["message"]
    assert message.startswith("models:/vidsum/3 was promoted: better than models:/vidsum/2 on 5 videos")
    assert champion(served) == 3


def test_rolling_back_works_and_an_unchanged_retraining_does_not_undo_it(terminal, served):
    assert "to models:/vidsum/2" in terminal.run("vidsum", "models", "rollback").stdout
    assert served.api.finish("retrain", model="linear")["state"]["message"].startswith("nothing changed")
    assert champion(served) == 2


def test_without_labels_acgan_is_registered_and_nothing_is_promoted(served):
    run = served.api.finish("retrain", model="acgan", epochs=1, labels=[])
    assert run["state"]["message"].startswith(
        "models:/vidsum/4 was not promoted: no held-out video has labels"
    )
    assert champion(served) == 2


def test_training_and_evaluation_run_as_deployments(terminal, served):
    dataset = field_file(terminal.folder / "public.h5")
    trained = served.api.finish("train-model", dataset=dataset, model="linear", name="public")
    assert trained["state"]["message"] == "registered models:/public/1"
    out = terminal.folder / "figures"
    run = served.api.finish("evaluate-model", dataset=dataset, model="models:/public/1", out=out)
    assert run["state"]["message"].startswith("models:/public/1: tau 0.")
    assert json.loads((out / "evaluation.json").read_text())["kendall_tau"] > 0.5
    assert {artifact["type"] for artifact in served.api.of_run("artifacts", run)} == {"progress", "table"}


@contextmanager
def untouched(terminal, videos):
    """A new video and an output folder, of which the first must not be read nor the second made."""
    video, out = terminal.folder / "new.mp4", terminal.folder / "never"
    video.write_bytes(videos[0].path.read_bytes() + bytes(8))
    store = set((terminal.folder / "home/store").rglob("*"))
    yield video, out
    assert not out.exists() and set((terminal.folder / "home/store").rglob("*")) == store


@pytest.mark.parametrize(
    ("flow", "parameters", "sentence"),
    [
        ("summarize-archive", {"model": "models:/vidsum@best"}, "has no alias 'best'"),
        ("summarize-archive", {"model": "models:/public/1"}, "trained on features external:public"),
        ("retrain", {"sampling": "1"}, "trained on features from mobilenetv4"),
    ],
)
def test_a_deployment_refuses_in_one_sentence(terminal, served, videos, flow, parameters, sentence):
    with untouched(terminal, videos) as (video, out):
        places = {"source": video} if flow == "retrain" else {"source": video, "out": out}
        run = served.api.finish(flow, "FAILED", **places | parameters)
    assert sentence in run["state"]["message"] and "\n" not in run["state"]["message"]
    logs = eventually(
        lambda: [log["message"] for log in served.api.of_run("logs", run) if log["level"] >= 40], "logs"
    )
    assert not any("Traceback" in message for message in logs)


def test_the_command_refuses_an_unreachable_server_in_one_sentence(terminal, videos):
    address = f"127.0.0.1:{free_port()}"
    with untouched(terminal, videos) as (video, out):
        command = "vidsum", "summarize", video, "--out", out, "--model", "models:/vidsum@champion"
        done = terminal.run(*command, status=2, MLFLOW_TRACKING_URI=f"http://me:secret@{address}")
    [line] = done.stderr.splitlines()
    assert line.startswith(f"vidsum: cannot reach MLflow at http://{address}: start")


def test_a_kill_leaves_no_process_and_does_not_block_retraining(terminal, served):
    schedule = terminal.folder / "home" / "retrain.yaml"
    with locked(terminal.folder / "home" / "locks" / "retrain-vidsum.lock"):  # keeps a run under way
        stuck = served.api.reaches(served.api.start("retrain", model="linear"), "RUNNING")
        assert stuck["state_type"] == "RUNNING"
        served.api.finish("retrain", "CANCELLED")  # one at a time
        served.stop(signal.SIGKILL)
    settings = yaml.safe_load(schedule.read_text())
    schedule.unlink()
    with terminal.serving() as again:
        assert again.api.reaches(stuck)["state_type"] == "CRASHED"
        assert again.api.deployment("retrain")["schedules"] == []
        assert "no labels" in again.api.finish("retrain", source=settings["source"])["state"]["message"]
        assert again.stop(signal.SIGINT) == 0
    assert not (terminal.folder / "home" / "prefect" / "api-url").exists()
