"""Names in the variant column that are no variant."""

import numpy as np
import pytest

from core.reading.cells import Column
from core.reading.layouts.labels import outside_the_test


@pytest.mark.parametrize(
    ("variants", "outside"),
    [
        (["A", "B"], ["false"]),
        (["control", "test"], ["$multiple", "", "FALSE"]),
        (["red", "green", "blue"], ["disabled", "null", "Not in experiment"]),
        (["Control", "v1"], ["None", "off"]),
        (["0", "1"], ["__multiple__", "(not set)", "undefined"]),
        (["true", "false"], ["", "null"]),
        (["on", "off"], ["unassigned"]),
        (["enabled", "disabled", "enabled with tips"], []),
        (["off", "v1", "v2"], []),
        (["None", "10% off", "20% off"], []),
        (["EU", "NA", "APAC"], []),
        (["false", "new"], ["$multiple"]),
    ],
)
def test_who_is_outside_the_test(variants, outside):
    names = Column.of([*outside, *variants, *variants])
    assert names.text[outside_the_test(names)].tolist() == outside


def test_each_experiment_is_judged_by_its_own_variants():
    names = Column.of(["false", "true", "false", "A", "B"])
    assert outside_the_test(names, np.array([0, 0, 1, 1, 1])).tolist() == [False, False, True, False, False]
