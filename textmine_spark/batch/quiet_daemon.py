"""PySpark's worker daemon for a local master, with less noise and less waiting between tasks.

Spark hangs up on workers that idle for a minute, as they do while the driver samples. Each then tries to
report that to Spark, and prints a traceback when it cannot.
"""

import gc
import os
import sys
from socket import socket

from pyspark import daemon

_serve_task = daemon.worker


def _serve_task_or_leave(sock: socket, authenticated: bool) -> int:
    modules = len(sys.modules)
    try:
        code = _serve_task(sock, authenticated)
    except BrokenPipeError:
        # Returning would close the stream, and Python would report that this fails too.
        os._exit(1)
    if len(sys.modules) > modules:
        # PySpark collects garbage after every task, which is slow while it scans all that is imported.
        gc.collect()
        gc.freeze()
    return code


if __name__ == "__main__":
    daemon.worker = _serve_task_or_leave
    daemon.manager()
