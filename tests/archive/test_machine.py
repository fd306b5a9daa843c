import pytest

from vidsum_core.base import machine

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
