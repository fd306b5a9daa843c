import pytest

from tests.deployments.servers import Terminal
from tests.flows.runs import videos_in
from vidsum.deployments.prefect_api import has_server


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("prefect/profiles.toml", '[profiles.team]\nPREFECT_API_URL = "http://127.0.0.1:9/api"'),
        (".env", "PREFECT_API_URL=http://127.0.0.1:9/api"),
        ("prefect.toml", '[api]\nurl = "http://127.0.0.1:9/api"'),
        ("pyproject.toml", '[tool.prefect]\napi.url = "http://127.0.0.1:9/api"'),
    ],
)
def test_a_server_in_any_file_of_prefects_settings_counts(tmp_path, home, monkeypatch, name, text):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))
    (tmp_path / "prefect").mkdir()
    (tmp_path / name).write_text('name = "prefect"')
    assert not has_server()
    (tmp_path / name).write_text(text)
    assert has_server()


@pytest.mark.slow
def test_a_run_with_no_server_starts_none_and_shows_in_the_history_later(tmp_path):
    terminal = Terminal(tmp_path)
    videos_in(tmp_path / "videos", 2)
    terminal.run("vidsum", "summarize", "videos", "--out", "out")
    again = terminal.run("vidsum", "summarize", "videos", "--out", "out", "--budget", "40%")
    assert again.stdout.startswith("2 done (2 from stored analysis), 0 failed")
    assert not (tmp_path / "home/prefect/prefect.db").exists()
    with terminal.serving() as served:
        runs = served.api.runs("summarize-archive", "COMPLETED")
    assert sorted(run["parameters"]["budget"] for run in runs) == ["15%", "40%"]
    assert all(run["state"]["message"].startswith("2 done") for run in runs)
    assert not list(tmp_path.glob("home/prefect/unreported/*"))
