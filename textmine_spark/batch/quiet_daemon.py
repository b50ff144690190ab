"""PySpark's worker daemon, for a master whose workers print to the user's terminal.

Spark hangs up on workers that idle for a minute, as they do while the driver samples. Each then tries to
report that to Spark, and prints a traceback when it cannot.
"""

import os
from socket import socket

from pyspark import daemon

_serve_task = daemon.worker


def _serve_task_or_leave(sock: socket, authenticated: bool) -> int:
    try:
        return _serve_task(sock, authenticated)
    except BrokenPipeError:
        # Returning would close the stream, and Python would report that this fails too.
        os._exit(1)


if __name__ == "__main__":
    daemon.worker = _serve_task_or_leave
    daemon.manager()
