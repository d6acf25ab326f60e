"""`betaboard`: open the dashboard, on this computer alone."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "dashboard.py"
STREAMLIT_OPTIONS = [
    "--server.address=127.0.0.1",
    "--browser.gatherUsageStats=false",
    "--server.showEmailPrompt=false",
    "--server.fileWatcherType=none",
]


def run(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "betaboard",
        description="Open the dashboard.",
        epilog="Other commands, each with its own --help: analyze, save, undo and watch.",
    )
    parser.add_argument("paths", nargs="*", type=Path, metavar="FILE|FOLDER", help="data to show")
    parser.add_argument("--port", type=int, metavar="N")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    options = parser.parse_intermixed_args(arguments)
    for path in options.paths:
        if not path.exists():
            parser.error(f"there is no file or folder {path}")
    return _launch(options.paths, options.port, headless=options.no_browser)


def _launch(paths: list[Path], port: int | None, *, headless: bool) -> int:
    """Streamlit is a process of its own, in which the pages find this package as `core`."""
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(SCRIPT), *STREAMLIT_OPTIONS]
    command.append(f"--server.headless={headless}")
    if port:
        command.append(f"--server.port={port}")
    os.environ["BETABOARD_LOCAL"] = "1"
    if paths:
        os.environ["BETABOARD_DATA"] = os.pathsep.join(str(path.resolve()) for path in paths)
    if os.name == "nt":  # Windows cannot replace a process
        return subprocess.call(command)
    return os.execv(sys.executable, command)
