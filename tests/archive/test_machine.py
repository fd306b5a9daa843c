import os

import pytest

from vidsum_core.archive.plan import plan_archive
from vidsum_core.base import machine
from vidsum_core.runner.local import child_processes
from vidsum_core.settings import ArchiveOptions

GIB = 1 << 30
LAYOUTS = {
    "version 2": {"cpu.max": "50000 100000\n", "memory.max": f"{GIB}\n"},
    "version 1": {
        "cpu/cpu.cfs_quota_us": "50000",
        "cpu/cpu.cfs_period_us": "100000",
        "memory/memory.limit_in_bytes": f"{GIB}",
    },
    "no limits": {
        "cpu.max": "max 100000\n",
        "memory.max": "max\n",
        "cpu/cpu.cfs_quota_us": "-1",
        "cpu/cpu.cfs_period_us": "1",
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_container_gets_no_more_workers_than_its_limits_allow(tmp_path, monkeypatch, layout):
    monkeypatch.setattr(machine, "_CONTROL_GROUP", tmp_path)
    unlimited = machine.usable_cores(), machine.usable_memory_bytes()
    for name, text in LAYOUTS[layout].items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert (machine.usable_cores(), machine.usable_memory_bytes()) == (
        unlimited if layout == "no limits" else (1, GIB)
    )


def test_workers_keep_their_libraries_to_one_thread_and_the_caller_keeps_its_own(archive, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    monkeypatch.setenv("MKL_NUM_THREADS", "3")
    names = ["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"]
    plan = plan_archive(ArchiveOptions(source=str(archive.add("a.mp4")), out=archive.out))
    with child_processes(plan) as children:
        assert list(children.pools[0].map(os.getenv, names)) == ["1", "3"]
    assert list(map(os.getenv, names)) == [None, "3"]
