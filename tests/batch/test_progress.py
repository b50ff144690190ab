import logging

from textmine_spark import progress


def test_long_work_tells_the_time_left(monkeypatch, caplog):
    now = [0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    with caplog.at_level(logging.INFO, "textmine_spark"), progress.stage("Sampling") as stage:
        now[0] = 30
        stage.report(25, 100, "sweeps")
    assert caplog.messages == ["Sampling: 25 of 100 sweeps, about 0:01:30 left", "Sampling: 30.0 s"]
