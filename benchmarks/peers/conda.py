"""Programs from conda-forge, for the peers that cannot live in this project's Python."""

import shutil
import subprocess
from pathlib import Path


def create_environment(home: Path, *packages: str) -> None:
    if not (conda := next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)):
        raise SystemExit(f"{packages[0]} comes from conda-forge. Install micromamba, mamba or conda first.")
    subprocess.run([conda, "create", "-q", "-y", "-p", home, "-c", "conda-forge", *packages], check=True)
