import csv
import json
import re
import subprocess
import sys
from itertools import count
from types import SimpleNamespace

import pytest
from PIL import Image

from tests.datasets.made import field_file, field_video, write_groups
from vidsum.cli import progress
from vidsum.cli.main import main

FIGURES = {"f_score_max", "f_score_mean", "kendall_tau", "spearman_rho", "gain"}


def test_json_is_one_object_with_null_for_what_cannot_be_had(tmp_path, capsys):
    dataset = field_file(tmp_path / "a.h5", 2, user_scores=None, user_summary=None)
    assert main(["evaluate", str(dataset), "--model", "salience", "--json", "--random-draws", "2"]) == 0
    printed = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert printed.keys() >= FIGURES == printed["random"].keys()
    assert printed["human"] == dict.fromkeys(FIGURES)
    assert printed["kendall_tau"] == pytest.approx(sum(row["kendall_tau"] for row in printed["videos"]) / 2)


def test_tables_and_files_keep_names_as_text(tmp_path, capsys):
    name = r"=[/b]$\x{$ :smile: 東京"
    dataset, out = field_file(tmp_path / "a.h5", 2, video_name=name), tmp_path / "report"
    (out / "plots").mkdir(parents=True)
    for earlier in ("plot-0003-video_3.png", "mine.png"):
        (out / "plots" / earlier).touch()
    assert main(["evaluate", str(dataset), "--model", "salience", "--per-video", "--out", str(out)]) == 0
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("=[/b]", ":smile:", "salience on a: 2 videos", "random", "human"))
    rows = list(csv.DictReader((out / "videos.csv").read_text("utf-8").splitlines()))
    assert [row["name"] for row in rows] == ["'" + name] * 2
    plots = sorted((out / "plots").iterdir())
    assert [plot.name for plot in plots] == ["mine.png", "plot-0001-video_1.png", "plot-0002-video_2.png"]
    with Image.open(plots[1]) as plot:
        colours = {colour: pixels for pixels, colour in plot.convert("RGB").getcolors(10**6)}
    assert colours[0xA9, 0xC9, 0xEA] > colours[0xF0, 0x8A, 0x24] > 2000  # true scores, and the chosen shots


def test_several_models_and_score_files_share_one_table_and_a_log_gets_the_time_left(
    tmp_path, capsys, monkeypatch
):
    dataset = field_file(tmp_path / "a.h5", 2)
    files = [
        write_groups(tmp_path / f"{n}.h5", {f"video_{n}": field_video(n - 1)["gtscore"]}) for n in (1, 2)
    ]
    clock = count(0, 20)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    words = [
        "evaluate",
        dataset,
        "--model",
        "linear",
        "--model",
        "salience",
        "--scores",
        *files,
        "--folds",
        "2",
    ]
    assert main([*map(str, words), "--out", str(tmp_path / "out")]) == 0
    printed = capsys.readouterr()
    rows = re.findall(r"^ (\S+).*\d\.\d{3} ", printed.out, re.MULTILINE)
    assert rows == ["linear", "salience", "1.h5", "random", "human"]
    assert "cross-validating linear, about 20 seconds left" in printed.err
    assert [path.parent.name for path in sorted(tmp_path.glob("out/*/overview.png"))][:2] == [
        "1-linear",
        "2-salience",
    ]
    assert main([*map(str, words), "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["evaluations"]) == 3


def test_a_users_own_file_is_not_written_over(tmp_path, capsys):
    (tmp_path / "videos.csv").write_text("mine")
    assert (
        main(["evaluate", str(field_file(tmp_path / "a.h5")), "--model", "salience", "--out", str(tmp_path)])
        == 2
    )
    assert "choose another --out" in capsys.readouterr().err
    assert (tmp_path / "videos.csv").read_text() == "mine"


def test_help_imports_nothing_heavy():
    code = (
        "import sys, vidsum.cli.evaluate, vidsum.cli.dataset;"
        "print(*{'torch', 'numba', 'scipy', 'prefect', 'mlflow', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
