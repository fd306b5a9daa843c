import signal

import pytest

from tests.deployments.servers import Terminal, eventually
from tests.support.clips import Clip, write_clip
from vidsum_core.editing.summary import Summary

pytestmark = pytest.mark.slow


def test_the_service_summarizes_on_a_schedule_until_its_file_is_gone(tmp_path):
    write_clip(tmp_path / "home/videos/a.mp4", Clip(seconds=4, sound=None))
    schedule, terminal = tmp_path / "home/summarize.yaml", Terminal(tmp_path)
    schedule.write_text('cron: "* * * * *"\nsource: videos\nout: summaries\nbudget: 1s\n')
    with terminal.serving() as served:
        assert f"Summaries   cron * * * * * (UTC), from {schedule}" in served.printed
        run = eventually(
            lambda: served.api.runs("summarize-archive", "COMPLETED", "FAILED", "CRASHED"), "a run"
        )[0]
        assert run["auto_scheduled"] and run["state"]["message"].startswith("1 done")
        assert Summary.read(tmp_path / "home/summaries/a.mp4/summary.json").budget_seconds == 1
        served.stop(signal.SIGINT)
    schedule.unlink()
    with terminal.serving() as served:
        assert served.api.call("GET", "/deployments/name/summarize-archive/scheduled")["schedules"] == []
