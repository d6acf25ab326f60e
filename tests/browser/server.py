"""A real dashboard server on the loopback address, for browser tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
CHROMIUM = os.environ.get("BETABOARD_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_port(port, process):
    for _ in range(1200):
        assert process.poll() is None, "the server stopped while starting"
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise TimeoutError("the server did not start")


@contextmanager
def serving(*options, port=None, folder=ROOT, **environment):
    """Run the dashboard as a host would, with extra Streamlit options and variables. Yields a process with a `url`."""
    port = port or free_port()
    command = [sys.executable, "-m", "streamlit", "run", "dashboard.py", f"--server.port={port}"]
    command += ["--server.address=127.0.0.1", "--server.headless=true", "--server.fileWatcherType=none"]
    command += ["--browser.gatherUsageStats=false", *options]
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    process = subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL)
    try:
        wait_for_port(port, process)
        process.url = f"http://127.0.0.1:{port}"
        yield process
    finally:
        process.kill()
        process.wait()
