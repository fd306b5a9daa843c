import logging
from types import SimpleNamespace
from unittest.mock import Mock

from vidsum.flows import run_view


def test_a_run_of_three_days_logs_its_progress_in_a_few_dozen_rounded_lines(monkeypatch, caplog):
    clock, seconds = SimpleNamespace(now=0), 3 * 24 * 3600
    monkeypatch.setattr(run_view, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(run_view, "get_run_logger", lambda: logging.getLogger("run"))
    monkeypatch.setattr(run_view, "ProgressBar", lambda _: SimpleNamespace(show=lambda *_: None))
    run = Mock(on_progress=[], plan=Mock(jobs=[None] * 10), tally=SimpleNamespace(not_tried=7))
    run_view.RunView(run)
    caplog.set_level(logging.INFO, "run")
    for clock.now in range(0, seconds, 10):
        run.on_progress[0](clock.now / seconds)
    lines = [line for line in caplog.messages if "%" in line]
    assert 24 < len(lines) < 100 and lines[0] == "0% of the work is done, and 3 of 10 videos"
    assert not any("." in line for line in lines)
