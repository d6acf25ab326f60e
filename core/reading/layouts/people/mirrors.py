"""A column that mirrors the variant, such as the page that was shown, can reveal people who got the wrong one."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ....domain.problem import Problem
from ....wording import plural, quoted
from ...cells import Roles, Table, group
from ...problems import MAX_VARIANTS
from ...roles import ColumnRole
from ..labels import outside_the_test

# The least share of each variant's rows that has its usual value, and the rows that make that share more than chance.
AGREEMENTS = ((0.75, 10), (0.6, 100))


def contradictions(table: Table, roles: Roles) -> Iterator[Problem]:
    """A warning for each unused column, or segment, in which some rows have another variant's value."""
    used = {name for role, names in roles.items() if role != ColumnRole.SEGMENT for name in names}
    variant = roles["variant"][0]
    for name in table.columns:
        if name not in used and 1 < table.sample[name].distinct <= MAX_VARIANTS:
            rows = _contradicting(table, roles, name)
            if len(rows):
                problem = (
                    f"{quoted(name)} follows {quoted(variant)}, but contradicts it in {plural(len(rows), 'row')}, "
                    "so some people may have seen another variant than their own. They count as assigned."
                )
                yield table.problem(rows[0], name, problem, "Check how variants are delivered, or delete those rows.")


def _contradicting(table: Table, roles: Roles, name: str) -> np.ndarray:
    """The rows whose cell is the usual one of another variant of their experiment."""
    variant, cells = table[roles["variant"][0]].folded, table[name].folded
    experiment = table[roles["experiment"][0]].folded.codes if "experiment" in roles else np.zeros(len(table), np.int8)
    key = group(experiment, variant.codes, cells.codes)
    sizes = np.bincount(key)
    example = np.zeros(len(sizes), np.int32)
    example[key] = np.arange(len(key), dtype=np.int32)
    rows = example[sizes > 0]
    rows = rows[~cells[rows].blank & ~variant[rows].blank & ~outside_the_test(variant[rows], experiment[rows])]

    pairs = pd.DataFrame(
        {"experiment": experiment[rows], "variant": variant.codes[rows], "cell": cells.codes[rows], "key": key[rows]}
    ).assign(size=sizes[key[rows]])
    pairs["of"] = pairs.groupby(["experiment", "variant"])["size"].transform("sum")
    is_usual = np.any([(pairs["size"] >= share * pairs["of"]) & (pairs["of"] >= n) for share, n in AGREEMENTS], axis=0)
    usual = pairs[is_usual]
    every_variant = usual.groupby("experiment").size().eq(pairs.groupby("experiment")["variant"].nunique())
    mirrored = every_variant & (usual.groupby("experiment")["cell"].nunique().reindex(every_variant.index) > 1)
    others = pairs[~is_usual & pairs["experiment"].map(mirrored)]
    wrong = others.merge(usual[["experiment", "cell"]])["key"]
    return np.flatnonzero(np.isin(key, wrong)) if len(wrong) else np.arange(0)
