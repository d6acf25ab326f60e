"""Open the dashboard on this computer alone."""

import os
import subprocess
import sys
from pathlib import Path


def launch(paths: list[Path], port: int | None, browser: bool) -> int:
    """Streamlit is a process of its own, in which the pages find this package as `core`."""
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(Path(__file__).parents[2] / "dashboard.py")]
    command += ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false", "--server.showEmailPrompt=false"]
    command += ["--server.fileWatcherType=none", f"--server.headless={not browser}"] + [f"--server.port={port}"] * bool(
        port
    )
    os.environ["BETABOARD_LOCAL"] = "1"
    if paths:
        os.environ["BETABOARD_DATA"] = os.pathsep.join(str(path.resolve()) for path in paths)
    if os.name == "nt":  # Windows cannot replace a process
        return subprocess.call(command)
    return os.execv(sys.executable, command)
