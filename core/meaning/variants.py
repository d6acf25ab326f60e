"""Each experiment's control and planned split: as its definition says, else as its file does, else a guess."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..domain.experiment import Variant
from ..domain.settings import Settings
from ..domain.split import ANY_SPLIT, shares_in
from ..inference.groups import Array, Groups
from .controls import choose_controls
from .numbering import Numbering
from .statements import Names, fold


class Lineup(NamedTuple):
    variants: Variant
    control_guessed: Array  # by experiment
    any_split: Array  # by experiment


def settle_variants(rows: Numbering, experiment_names: Array, settings: Settings) -> Lineup:
    of_variant = rows.a_row_of_each(rows.variant)
    experiments, names = Groups(rows.experiment[of_variant]), rows.texts("variant", of_variant)
    flagged = np.bincount(rows.variant, rows.table["control"]) > 0
    listed = pd.DataFrame({"experiment": experiments.of, "variant": pd.Series(names, dtype=object), "control": flagged})
    is_control, guessed = choose_controls(listed)
    allocation = rows.latest_value("allocation", rows.variant)
    any_split = np.bincount(rows.experiment, rows.table["any_split"]) > 0

    for [experiment, *_], definition in Names(experiment_names).matches(settings.experiments):
        own = slice(experiments.first[experiment], experiments.last[experiment] + 1)
        named = [fold(name) == fold(definition.control or "") for name in names[own]]
        if any(named):
            is_control[own], guessed[own] = named, False
        if definition.split == ANY_SPLIT:
            any_split[experiment], allocation[own] = True, np.nan
        elif (shares := planned_shares(definition.split, names[own], is_control[own])) is not None:
            any_split[experiment], allocation[own] = False, shares
    return Lineup(Variant(np.arange(len(names)), names, is_control, allocation), guessed[experiments.first], any_split)


def planned_shares(split: str | Mapping[str, float] | None, names: Array, is_control: Array) -> Array | None:
    """A share for each variant. None unless the split has one for every one of them."""
    if split is None:
        return None
    if isinstance(split, Mapping):
        by_name = {fold(name): share for name, share in split.items()}
        shares = np.array([by_name.get(fold(name), np.nan) for name in names])
        return None if np.isnan(shares).any() or not shares.any() else shares
    if len(shares_in(split)) != len(names):
        return None
    control_first = np.argsort(~is_control, kind="stable")
    return np.array(shares_in(split))[np.argsort(control_first)]
