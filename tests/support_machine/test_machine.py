from types import SimpleNamespace

import proclimits

from catalog.support.machine import cores, memory_bytes


def test_a_containers_limits_count(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(proclimits, "get_cpu_limit", lambda: 2.5)
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: SimpleNamespace(limit=10**9))
    assert (cores(), memory_bytes()) == (3, 10**9)


def test_the_affinity_mask_counts(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {5}, raising=False)
    monkeypatch.setattr(proclimits, "get_cpu_limit", lambda: 8)
    assert cores() == 1
