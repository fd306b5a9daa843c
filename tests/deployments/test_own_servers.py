"""A team's own Prefect and MLflow servers, with a worker or with `vidsum serve`."""

import signal
from pathlib import Path

import pytest

from tests.deployments.scenes import HELD_OUT_SHARE, Video, write_labels
from tests.deployments.servers import Api, Terminal, eventually
from tests.support.commands import free_port
from vidsum.deployments.prefect_api import is_up
from vidsum_core.editing.summary import Summary

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def terminal(tmp_path_factory):
    prefect_port, mlflow_port = free_port(), free_port()
    api_url, mlflow_url = f"http://127.0.0.1:{prefect_port}/api", f"http://127.0.0.1:{mlflow_port}"
    terminal = Terminal(
        tmp_path_factory.mktemp("own"), PREFECT_API_URL=api_url, MLFLOW_TRACKING_URI=mlflow_url
    )
    prefect = "prefect", "server", "start", "--no-ui", "--host", "127.0.0.1", "--port", prefect_port
    mlflow = (
        "mlflow",
        "server",
        "--backend-store-uri",
        "sqlite:///team.db",
        "--workers",
        1,
        "--port",
        mlflow_port,
    )
    with (
        terminal.running("prefect", *prefect, PREFECT_API_BLOCKS_REGISTER_ON_START="false"),
        terminal.running("mlflow", *mlflow, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false"),
    ):
        eventually(lambda: is_up(api_url) and is_up(mlflow_url), "both servers")
        yield terminal


def test_a_worker_runs_the_deployments_of_prefect_yaml(terminal, videos):
    archive, out, api = (
        videos[0].path.parent,
        terminal.folder / "out",
        Api(terminal.environment["PREFECT_API_URL"]),
    )
    broken = Video(terminal.folder / "broken.mp4", wanted=(0,), held_out=False)
    broken.path.write_bytes(b"no video")
    write_labels(terminal.folder / "labels.csv", [*videos, broken])
    terminal.run("prefect", "work-pool", "create", "vidsum", "--type", "process")
    terminal.run("prefect", "deploy", "--all", "--prefect-file", Path(__file__).parents[2] / "prefect.yaml")
    assert len(api.call("POST", "/deployments/filter", limit=10)) == 6
    assert api.deployment("retrain")["global_concurrency_limit"]["limit"] == 1
    worker = "prefect", "worker", "start", "--pool", "vidsum"
    with terminal.running("worker", *worker, PREFECT_WORKER_QUERY_SECONDS="1"):
        learning = {"model": "linear", "held_out_share": HELD_OUT_SHARE, "least_videos": 3, "workers": 2}
        sources = [str(archive), str(broken.path)]
        run = api.finish("retrain", source=sources, labels=terminal.folder / "labels.csv", **learning)
        assert run["state"]["message"].startswith("models:/vidsum/1 was promoted")
        [extraction] = api.runs("extract-features", "COMPLETED")
        assert (
            extraction["parent_task_run_id"]
            and f"{len(videos)} done, 0 reused, 1 failed" in extraction["state"]["message"]
        )
        eventually(lambda: "Left out" in str(api.of_run("logs", run)), "the warning about the broken video")
        places = "-p", f"source={videos[0].path}", "-p", f"out={out}"
        terminal.run("prefect", "deployment", "run", "summarize-archive/default", *places, "--watch")
    assert (out / videos[0].path.name / "summary.mp4").exists()
    assert Summary.read(out / videos[0].path.name / "summary.json").model == "models:/vidsum/1"
    assert list((terminal.folder / "mlartifacts").rglob("model.safetensors"))  # the server holds the model
    assert not (terminal.folder / "home" / "mlflow").exists()


def test_serve_starts_no_server_of_its_own_and_ends_on_sigterm(terminal):
    with terminal.serving() as served:
        assert served.api.url == terminal.environment["PREFECT_API_URL"]
        assert served.mlflow_url == terminal.environment["MLFLOW_TRACKING_URI"]
        assert [log.name for log in (terminal.folder / "home" / "logs").glob("*.log")] == ["runner.log"]
        assert served.api.deployment("retrain")["work_pool_name"] is None
        assert served.stop(signal.SIGTERM) == 0
    assert is_up(served.api.url) and is_up(served.mlflow_url)
