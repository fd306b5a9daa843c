import subprocess
import sys

import pytest

from tests.support.clips import Clip, read_back, write_clip
from vidsum.cli.main import COMMANDS, main


def test_help_imports_nothing_heavy():
    script = f"""
import contextlib, sys
from vidsum.cli.main import main
for words in [[], *([name] for name in {list(COMMANDS)})]:
    with contextlib.suppress(SystemExit):
        main([*words, "--help"])
sys.exit(" ".join(sys.modules.keys() & {{"torch", "numba", "prefect", "mlflow", "dask", "av", "scipy", "pandas"}}) or 0)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert "--budget" in result.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere"], "there is no file or folder 'nowhere'"),
        (["."], "there are no videos in ."),
        ([".", "--budget", "150%"], "budget '150%' must be above 0 and at most 100%"),
        ([".", "--sampling", "often"], "sampling 'often' must be adaptive"),
        ([".", "--decoder", "vlc"], "decoder 'vlc' should be 'pyav' or 'decord'"),
        ([".", "--workers", "0"], "workers '0' should be greater than or equal to 1"),
        ([".", "--model", "nowhere"], "name a folder that `vidsum train` wrote"),
        ([".", "--model", "champion"], "write models:/vidsum@champion"),
        ([".", "--out", "short.mp4"], "out is a folder"),
        (["nosuch://me:hunter2@host/videos"], "cannot open nosuch://host/videos"),
    ],
)
def test_a_mistake_is_one_sentence(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    assert main(["summarize", "--out", "out", *words]) == 2
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_a_mistyped_option_gets_a_suggestion(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["summarize", "videos", "--out", "out", "--buget", "5s"])
    assert capsys.readouterr().err == "vidsum: '--buget' is not understood: did you mean --budget?\n"


def test_one_file_needs_no_server(tmp_path, home, commands):
    write_clip(tmp_path / "-a b.mov", Clip("mov"))
    result = commands.summarize("--out", "out", "--budget", "2s", "--", "-a b.mov", cwd=tmp_path)
    assert result.returncode == 0 and result.stdout.startswith("1 done, 0 reused, 0 failed")
    frames, sound = read_back(tmp_path / "out/-a b.mov/summary.mp4")
    assert 45 <= len(frames) <= 50 and sound is not None
    assert not (home / "prefect").exists()


@pytest.mark.slow
def test_the_first_run_of_an_installation_prints_no_warning(tmp_path, home, commands):
    video = write_clip(tmp_path / "a.mp4", Clip(seconds=2))
    caches = {"XDG_CACHE_HOME": tmp_path / "cache", "HF_HOME": tmp_path / "hub"}
    result = commands.summarize(video, "--out", tmp_path / "out", env=caches)
    assert result.returncode == 0 and "warn" not in result.stderr.lower()
