import json
import os
import socket
import subprocess
import sys

import pytest

from tests.support.commands import free_port
from vidsum.cli.main import main
from vidsum.tasks import tracking
from vidsum.tasks.registry import default_champion, resolve_model
from vidsum.tasks.versions import promote, roll_back
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.machine import vidsum_home
from vidsum_core.models.saved import load_model


@pytest.fixture(scope="module")
def trained(train):
    return train("lookup")


@pytest.fixture
def name(trained, request):
    """Of a model with three versions and no champion."""
    name = request.node.originalname
    with tracking.connected() as client:
        original = client.get_model_version("lookup", "1")
        client.create_registered_model(name)
        for _ in range(3):
            client.create_model_version(name, original.source, original.run_id)
    return name


def test_no_registry_means_no_champion_no_mlflow_and_no_files(home):
    code = "import sys, vidsum.tasks.registry as r; print(r.default_champion(), 'mlflow' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "None False\n"
    with pytest.raises(VidsumError, match="has no model 'vidsum': register one"):
        resolve_model("models:/vidsum@champion")
    assert not home.exists()


def test_an_alias_resolves_to_its_version_and_a_copy_under_home(name, trained):
    assert default_champion(name) is None
    promote(resolve_model(f"models:/{name}/2"), "test")
    resolved = resolve_model(f"models:/{name}@champion")
    assert resolved == default_champion(name) and resolved.label == f"models:/{name}/2"
    assert resolved.folder.is_relative_to(vidsum_home())
    assert load_model(resolved.folder).card == trained.model.card
    assert resolve_model(f"models:/{name}/latest").version == 3


def test_the_copy_is_reused_and_mended(trained):
    weights = resolve_model(trained.label).folder / "model.safetensors"
    os.utime(weights, (1, 1))
    resolve_model(trained.label)
    assert weights.stat().st_mtime == 1
    weights.write_bytes(b"cut")
    assert load_model(resolve_model(trained.label).folder).card == trained.model.card


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        ("models:/lookup@champion", "no alias 'champion': choose a version with `vidsum models promote"),
        ("models:/lookup/9", "has no version 9"),
        ("models:/lokup/1", "has no model 'lokup': it has "),
        ("models:/lookup", "is no registry URI"),
        ("models:lookup@champion", "is no registry URI"),
    ],
)
def test_a_bad_uri_gets_one_sentence(trained, uri, message):
    with pytest.raises(VidsumError, match=message):
        resolve_model(uri)


def test_another_programs_model_is_refused(name, tmp_path):
    (tmp_path / "model.pkl").write_bytes(b"never read")
    with tracking.connected() as client:
        client.create_model_version(name, tmp_path.as_uri())
    with pytest.raises(VidsumError, match="/4 is damaged, or is no model that this vidsum can read"):
        resolve_model(f"models:/{name}/4")


@pytest.mark.parametrize("listening", [False, True])
def test_a_closed_or_silent_server_gets_one_sentence_without_credentials(home, monkeypatch, listening):
    monkeypatch.setattr(tracking, "_ANSWER_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1] if listening else free_port()}"
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:secret@{address}")
        with pytest.raises(VidsumError, match=f"^cannot reach MLflow at http://{address}: start [^\n]*$"):
            default_champion()


def test_rolling_back_retraces_the_promotions_down_to_salience(name):
    for version in (2, 1, 1, 3):
        promote(resolve_model(f"models:/{name}/{version}"), "test")
    assert [roll_back(name)[1] for _ in range(3)] == [f"models:/{name}/1", f"models:/{name}/2", "salience"]
    assert default_champion(name) is None
    with pytest.raises(VidsumError, match="nothing to roll back"):
        roll_back(name)


def test_rolling_back_skips_a_deleted_version(name):
    for version in (1, 2, 3):
        promote(resolve_model(f"models:/{name}/{version}"), "test")
    with tracking.connected() as client:
        client.delete_model_version(name, "2")
    roll_back(name)
    assert default_champion(name).version == 1


def test_the_command_lists_shows_promotes_and_rolls_back(name, capsys):
    def models(*words):
        assert main(["models", *words, "--name", name]) == 0
        return capsys.readouterr().out

    assert "Evidence: none was recorded" in models("promote", "2", "--reason", "it looked [good]")
    assert "already" in models("promote", f"models:/{name}/2")
    listed = json.loads(models("list", "--json"))
    assert [(each["number"], each["aliases"]) for each in listed] == [(3, []), (2, ["champion"]), (1, [])]
    assert "champion" in models("list")
    assert "it looked [good]" in models("show")
    assert models("rollback") == f"Rolled back from models:/{name}/2 to salience.\n"
    assert json.loads(models("show", "2", "--json"))["facts"]["rolled_back"].startswith("to salience")
