import io
from pathlib import Path

import pandas as pd

from ..counts import Counts
from .frames import check
from .combining import combine


def read(*sources, **options) -> Counts:
    files = []
    for source in sources:
        if isinstance(source, tuple):
            files.append(source)
        else:
            paths = sorted(Path(source).glob("*.csv")) if Path(source).is_dir() else [Path(source)]
            files += [(path.name, path.read_bytes()) for path in paths]
    frames = [(name, pd.read_csv(io.BytesIO(data), dtype={"variant": str})) for name, data in files]
    return combine([check(frame, Path(name).stem) for name, frame in frames])
