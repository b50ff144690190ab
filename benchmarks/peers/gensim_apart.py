"""gensim in a Python of its own, because it has no build for one later than 3.13. pyLDAvis needs it too.

Run this module to install it.
"""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import execnet

from benchmarks.corpora import WORK
from benchmarks.peers.conda import create_environment

_PACKAGES = ["gensim>=4.4", "pyarrow", "pyLDAvis"]
_HOME = WORK / "gensim"
_PYTHON = _HOME / "bin" / "python"


def is_installed() -> bool:
    return any(_HOME.glob("lib/*/site-packages/pyLDAvis"))


def install() -> None:
    if not is_installed():
        create_environment(_HOME, "python=3.13", "pip")
        subprocess.run([_PYTHON, "-m", "pip", "install", "-q", *_PACKAGES], check=True)


@contextmanager
def started(job: str, **arguments: Any) -> Iterator[execnet.Channel]:
    """Call a function of `gensim_jobs.py`. Its result comes through the channel."""
    gateway = execnet.makegateway(f"popen//python={_PYTHON}")
    try:
        source = Path(__file__).with_name("gensim_jobs.py").read_text()
        yield gateway.remote_exec(f"{source}\nchannel.send({job}(channel, **{arguments!r}))")
    finally:
        gateway.exit()


def result_of(job: str, **arguments: Any) -> Any:
    with started(job, **arguments) as channel:
        return channel.receive()


if __name__ == "__main__":
    install()
