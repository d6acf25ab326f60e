"""What systems leave in a folder is passed over, however the folder is read."""

import shutil

import pytest

from core.reading import read
from core.workspace.workspace import Workspace
from tests.workspace.samples import VIEWER, conversions, csv

CLUTTER = [
    *("desktop.ini", "Desktop.ini", "Thumbs.db", "ehthumbs_vista.db", ".DS_Store", "._a.csv", "~$a.xlsx"),
    *(".~lock.a.csv#", "a.csv~", "a.csv.crdownload", "a.csv.part", "5F3A1000.tmp", "a.csv - Shortcut.lnk"),
    *("README.txt", "__MACOSX/a.csv", "$RECYCLE.BIN/$R1.csv", "@eaDir/a.csv", ".ipynb_checkpoints/a-checkpoint.csv"),
]
READERS = {
    "data folder": lambda folder: Workspace([folder]).counts(VIEWER),
    "folder": read,
    "zip": lambda folder: read(shutil.make_archive(folder, "zip", folder)),
}


@pytest.mark.parametrize("reader", READERS.values(), ids=READERS)
def test_clutter_is_passed_over_and_a_bad_file_is_not(tmp_path, reader):
    folder = tmp_path / ".exports"  # only what lies inside it can be clutter
    for name in [*CLUTTER, "damaged.csv"]:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(b"\x00\x01\x02")
    (folder / "thumbs.csv").write_bytes(csv(Thumbs=110))
    (folder / "readme link test.csv").write_bytes(csv(Link=120))
    counts = reader(folder)
    assert [name.rpartition("/")[2] for name in counts.problems["file"]] == ["damaged.csv"]
    assert conversions(counts) == {"Thumbs": 110, "Link": 120}
