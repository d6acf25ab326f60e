"""A long column of ids is kept as numbers, and must read just as its text would."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.reading.cells import column as columns
from core.reading.cells import typed
from core.reading.formats import batches

NUMBERS = st.integers(1, 10**12).map(str)
ODD = st.sampled_from(["", "user_id", " 12 ", "007", "0", "-1", "+5", "1.0", "0x1F", "9" * 20, "Total", "# note"])
BATCHES = st.lists(st.lists(NUMBERS | NUMBERS | ODD, max_size=8), max_size=4)


@given(BATCHES, st.integers(0, 3), st.integers(2, 40), st.randoms(use_true_random=False))
def test_any_cells_read_back_as_they_were_written(later, most_words, large, random):
    cells = [["id", *map(str, range(100, 110))], *later]
    text = np.array([cell.strip() for batch in cells for cell in batch], object)
    rows = np.array(random.choices(range(len(text)), k=4))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "ENOUGH_TO_TELL", 5)
        patch.setattr(batches, "MOST_WORDS", most_words)
        for module in (columns, typed):
            patch.setattr(module, "LARGE", large)
        builder = batches.ColumnBuilder()
        for batch in cells:
            builder.add(pa.array(batch, pa.large_string()))
        column = builder.finish()

        assert column.blank.tolist() == (text == "").tolist()
        assert column.words_that(lambda words: words.str.startswith("#")).tolist() == [each[:1] == "#" for each in text]
        assert [column.at(row) for row in rows] == text[rows].tolist()
        for chosen in (rows, slice(1, None), slice(None, None, 3), text > "2"):
            assert column[chosen].text.tolist() == text[chosen].tolist()
        assert column.text.tolist() == text.tolist()
