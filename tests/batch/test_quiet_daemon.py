import gc
import os
import socket
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

import psutil
import pytest
from pyspark.serializers import UTF8Deserializer, read_int


def noise_after_hanging_up(module):
    """Connect as Spark does, then close the socket as it does to an idle worker."""
    with TemporaryDirectory(dir="/tmp") as folder:
        settings = {
            "PYTHON_UNIX_DOMAIN_ENABLED": "true",
            "PYTHON_WORKER_FACTORY_SOCK_DIR": folder,
            "PYTHON_DAEMON_KILL_WORKER_ON_FLUSH_FAILURE": "1",
        }
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen([sys.executable, "-m", module], env=os.environ | settings, **pipes) as daemon:
            with socket.socket(socket.AF_UNIX) as link:
                link.connect(UTF8Deserializer().loads(daemon.stdout))
                with link.makefile("rb") as replies:
                    worker = read_int(replies)
            deadline = time.monotonic() + 60
            while psutil.pid_exists(worker) and time.monotonic() < deadline:
                time.sleep(0.05)
            assert not psutil.pid_exists(worker)
            return daemon.communicate()[1].decode()


@pytest.mark.parametrize(
    ("module", "noisy"), [("pyspark.daemon", True), ("textmine_spark.batch.quiet_daemon", False)]
)
def test_an_idle_worker_ends_in_silence(module, noisy):
    assert ("Traceback" in noise_after_hanging_up(module)) == noisy


def test_a_local_session_forks_its_workers_from_that_daemon(spark):
    started_as = spark.sparkContext.parallelize([0], 1).map(lambda _: sys.argv[0]).first()
    assert started_as.endswith("quiet_daemon.py")


def test_workers_do_not_scan_their_imports_after_every_task(spark):
    def objects(_):
        import numba  # noqa: F401

        return gc.get_freeze_count(), len(gc.get_objects())

    # Workers take turns, so a later task meets one that has imported Numba. `first` would end its worker.
    counts = spark.sparkContext.parallelize(range(20), 20).map(objects).collect()
    assert any(frozen > scanned for frozen, scanned in counts)
