"""What `pip install -e .` puts on the path: the checkout, under the name that the wheel gives it."""

from pathlib import Path

__path__ = [str(Path(__file__).resolve().parents[2])]
