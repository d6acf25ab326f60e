"""Whether one experiment's lift depends on another's variant, among the people who are in both.

Lifts are compared as ratios, so two honest gains of 10% make 21% and no interaction. On the log scale that is an
additive two-way table, and the test is Wald's χ² for the weighted least-squares fit of one.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ..domain.design import Design
from ..domain.settings import Settings
from ..meaning.statements import fold

PAIR = ["experiment", "other"]
CELL = [*PAIR, "variant", "other_variant"]
COLUMNS = [*PAIR, "metric", "variant", "other_variant", "people", "observed", "is_best"]
COLUMNS += ["p_interaction", "interacts", "p_independent", "independent"]
FEWEST_BUYERS = 10  # in each cell, as n·(mean / sd)², for the log of its mean to be about normal
FEWEST_EXPECTED = 5  # people in a cell, for Pearson's test
CLEAR = 2  # standard errors, on each side of a lift that changes sign
SWEEPS = 200


@dataclass(frozen=True, eq=False)
class Interactions:
    """Each pair of experiments is here both ways round.

    Attributes:
        cells: The `COLUMNS`. `observed` is on the metric that decides `experiment`.
        pairs: One row for each pair, with its `experiment_id`, and whether its lift `reverses`.
    """

    cells: pd.DataFrame
    pairs: pd.DataFrame


def find_interactions(design: Design, settings: Settings) -> Interactions | None:
    """Test every pair on each side's deciding metric, or for a ratio on the sum above its line.

    Half of `interaction_p` is shared among the tests of lifts, and half among those of assignments.
    """
    if design.overlaps is None or (cells := _on_deciding_metrics(design, design.overlaps)).empty:
        return None
    cells = _pooled(cells)
    pair = cells.groupby(PAIR, sort=False).ngroup().to_numpy()
    row, column = (cells.groupby([*PAIR, name], sort=False).ngroup().to_numpy() for name in CELL[2:])
    layout = Layout(pair, row, column)

    p_interaction, p_independent = _p_of_additive_logs(cells, layout), _p_of_independence(cells["people"], layout)
    pairs = cells[[*PAIR, "experiment_id", "metric"]].drop_duplicates(PAIR, ignore_index=True)
    either = pairs.groupby([pairs[PAIR].min(axis=1), pairs[PAIR].max(axis=1)]).ngroup().to_numpy()
    # Where both sides have one outcome their tests are the same test, so only different p-values count.
    tests = len(np.unique(np.c_[either, np.log(p_interaction + 1e-300).round(6)][~np.isnan(p_interaction)], axis=0))
    interacts = p_interaction * tests < settings.interaction_p / 2
    pairs = pairs.assign(
        p_interaction=p_interaction,
        interacts=(np.bincount(either, interacts) > 0)[either],
        p_independent=p_independent,
        independent=~(p_independent * (either.max(initial=0) + 1) < settings.interaction_p / 2),
        reverses=interacts & _changes_sign(cells, layout),
    )
    merit = cells["observed"] * cells["sign"]
    cells = cells.assign(is_best=merit == merit.groupby(pair).transform("max"))
    return Interactions(cells.join(pairs[COLUMNS[-4:]], pd.Series(pair))[COLUMNS], pairs)


@dataclass(frozen=True)
class Layout:
    """For each cell, a number for its pair, for its row in that pair's table, and for its column."""

    pair: np.ndarray
    row: np.ndarray
    column: np.ndarray

    def degrees_of_freedom(self, among: np.ndarray | None = None) -> np.ndarray:
        """By pair: (rows − 1)(columns − 1), or with only some cells, those cells less the parameters of the fit."""
        used = np.ones(len(self.pair), bool) if among is None else among
        rows, columns = (
            self.by_pair(used / np.maximum(_total(key, used), 1)).round() for key in (self.row, self.column)
        )
        return (rows - 1) * (columns - 1) if among is None else self.by_pair(used) - rows - columns + 1

    def by_pair(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.pair, values)


def _on_deciding_metrics(design: Design, overlaps: pd.DataFrame) -> pd.DataFrame:
    deciding = design.arms[design.arms.metric.is_primary]
    known = {
        "experiment": design.experiments.name[deciding.metric.experiment_id],
        "folded": [fold(name) for name in deciding.metric.counted_from],
        "variant": deciding.variant.name,
        "experiment_id": deciding.metric.experiment_id,
        "is_control": deciding.variant.is_control,
        "sign": deciding.metric.sign,
    }
    overlaps = overlaps.assign(folded=overlaps["metric"].map(fold)).astype({"experiment": object, "variant": object})
    return pd.DataFrame(known).merge(overlaps[overlaps["people"] > 0], on=["experiment", "folded", "variant"])


def _pooled(cells: pd.DataFrame) -> pd.DataFrame:
    """Separate imports of different people each bring their own cells. Gives each one's `observed` and `variance`."""
    cell = cells.groupby(CELL, sort=False).ngroup().to_numpy()
    people, mean, sd = cells[["people", "mean", "sd"]].to_numpy(float).T
    everyone = _total(cell, people)
    observed = _total(cell, people * mean) / everyone
    squares = _total(cell, (people - 1) * sd**2 + people * (mean - observed) ** 2)
    variance = squares / np.maximum(everyone - 1, 1) / everyone
    cells = cells.assign(people=everyone, observed=observed, variance=variance).drop_duplicates(CELL)
    return cells.sort_values(["experiment_id", "other"], kind="stable", ignore_index=True)


def _p_of_additive_logs(cells: pd.DataFrame, layout: Layout) -> np.ndarray:
    """By pair, and NaN where too few cells have enough to go by. Rows and columns are fitted in turn (backfitting)."""
    observed, variance = cells["observed"].to_numpy(), cells["variance"].to_numpy()
    with np.errstate(all="ignore"):
        weight = observed**2 / variance
        usable = (observed > 0) & (weight >= FEWEST_BUYERS) & np.isfinite(weight)
        weight, residual = np.where(usable, weight, 0), np.where(usable, np.log(observed), 0)
        for _ in range(SWEEPS):
            for key in (layout.row, layout.column):
                residual = residual - np.nan_to_num(_total(key, weight * residual) / _total(key, weight))
    degrees = layout.degrees_of_freedom(usable)
    tested = (degrees > 0) & (layout.by_pair(usable) >= 4)
    return np.where(tested, special.chdtrc(degrees, layout.by_pair(weight * residual**2)), np.nan)


def _p_of_independence(counted: pd.Series, layout: Layout) -> np.ndarray:
    """By pair: Pearson's χ², in a form to which empty cells add nothing: Σ observed² / expected − n."""
    people = counted.to_numpy()
    expected = _total(layout.row, people) * _total(layout.column, people) / _total(layout.pair, people)
    chi_square = np.maximum(layout.by_pair(people**2 / expected) - layout.by_pair(people), 0)
    degrees = layout.degrees_of_freedom()
    tested = (degrees > 0) & (layout.by_pair(expected < FEWEST_EXPECTED) == 0)
    return np.where(tested, special.chdtrc(degrees, chi_square), np.nan)


def _changes_sign(cells: pd.DataFrame, layout: Layout) -> np.ndarray:
    """By pair: whether a variant clearly beats control beside one variant, and clearly loses beside another."""
    observed, variance, is_control = (cells[name].to_numpy() for name in ("observed", "variance", "is_control"))
    with np.errstate(all="ignore"):
        control, its_variance = (_total(layout.column, is_control * values) for values in (observed, variance))
        score = np.where(its_variance > 0, (observed - control) / np.sqrt(variance + its_variance), 0)
    return layout.by_pair((_total(layout.row, score > CLEAR) > 0) & (score < -CLEAR)) > 0


def _total(key: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each cell, the sum over those with its key."""
    return np.bincount(key, values)[key]
