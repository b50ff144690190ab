import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import textmine_spark as tm
from textmine_spark.storage import lock
from textmine_spark.storage.local import LocalPath


def claim(folder, age=0, **values):
    (file := folder / f"_lock-{'a' * 32}.json").write_text(json.dumps({**lock._this_process(), **values}))
    os.utime(file, (time.time() - age,) * 2)


def test_of_many_that_start_together_one_at_a_time_gets_in(tmp_path):
    inside, most = [], []

    def visit(_):
        try:
            with lock.locked(LocalPath(tmp_path)):
                inside.append(1)
                time.sleep(0.05)
                most.append(len(inside))
                inside.pop()
        except tm.RunError:
            pass

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(visit, range(16)))
    assert set(most) == {1}
    assert list(tmp_path.iterdir()) == []


def test_a_dead_run_on_this_machine_blocks_nothing(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    claim(tmp_path, pid=ended.pid)
    with lock.locked(LocalPath(tmp_path)):
        assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("age", [0, 100])
def test_a_silent_run_elsewhere_is_taken_for_dead(tmp_path, monkeypatch, age):
    monkeypatch.setattr(lock, "SILENT_SECONDS", 50 if age else 0.3)
    claim(tmp_path, age, machine="another")
    with lock.locked(LocalPath(tmp_path)):
        assert not list(tmp_path.glob("_lock-aaaa*"))


def test_a_living_run_elsewhere_is_named_and_a_frozen_one_cannot_publish(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "SILENT_SECONDS", 2)
    with lock.locked(LocalPath(tmp_path)) as first:
        monkeypatch.setattr(lock, "_machine", lambda: "another")
        with pytest.raises(tm.RunError, match=f"process {os.getpid()}"), lock.locked(LocalPath(tmp_path)):
            pass
        first.require_held()
        monkeypatch.setattr(first, "beat", lambda: None)
        time.sleep(0.3)
        with lock.locked(LocalPath(tmp_path)), pytest.raises(tm.RunError, match="taken over"):
            first.require_held()
