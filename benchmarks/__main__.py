"""Run the benchmarks: `python -m benchmarks [NAME ...]`. Each has a process of its own."""

import subprocess
import sys

for name in sys.argv[1:] or [
    "library",
    "reading",
    "joining",
    "saving",
    "browser",
    "realism",
    "purchases",
    "trust",
    "sooner",
]:
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
