from unittest.mock import MagicMock

from vidsum.flows import cluster


def test_a_video_that_finishes_just_after_ctrl_c_is_not_recorded_as_failed(monkeypatch):
    failed, runner = [], MagicMock()
    monkeypatch.setattr(cluster, "failure", lambda job, error: failed.append(job))
    runner.client.scheduler_info.return_value = {"workers": {"a": {"nthreads": 1, "host": "here", "name": 0}}}
    workers = cluster.DaskWorkers(runner, MagicMock(), MagicMock(), is_local=True)
    assert workers.submit([MagicMock()], MagicMock()).cancel()
    [on_done] = runner.submit.return_value.wrapped_future.add_done_callback.call_args.args
    on_done(None)
    assert failed == []
