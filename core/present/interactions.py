"""Which experiments were checked against each other, and the combinations of those that are tangled."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..analysis.health.interaction import cells_of, flagged_pairs
from ..analysis.results import Results
from ..models import MODELS
from ..wording import EMPTY, clipped, count, listed, plural, quoted
from .counting import is_of_people

COUNTS_ALONE = "Counts alone cannot show whether experiments interact. That takes each person's assignments."
MOST_VARIANTS, MOST_PAIRS = 8, 3


class Combinations(NamedTuple):
    """Of one pair: a row for each variant of the experiment, and a column for each of the other's."""

    caption: str
    values: pd.DataFrame
    texts: pd.DataFrame


def checked_against(one: Results) -> str:
    """For one experiment, besides those that flag it. An untested pair is never said to be free of an interaction."""
    pairs = one.interactions.drop_duplicates("other")
    if pairs.empty and not is_of_people(one):
        return COUNTS_ALONE
    if pairs.empty:
        return "No other test in its upload is known to have the same people, so it was checked against none."
    tested, tangled = pairs["p_interaction"].notna(), pairs["interacts"] | ~pairs["independent"]
    sentences = {
        "Checked against {}, with no sign of an interaction.": tested & ~tangled,
        "It shares too few people or conversions with {} to check for an interaction.": ~tested & ~tangled,
    }
    return " ".join(text.format(listed(pairs["other"][among])) for text, among in sentences.items() if among.any())


def pairs_checked(results: Results) -> list[str]:
    """The same for a report on several experiments."""
    if len(results.experiments) < 2:
        return []
    pairs = results.interactions.dropna(subset="p_interaction")[["experiment", "other"]]
    if not (checked := len(set(map(frozenset, pairs.to_numpy())))):
        return [COUNTS_ALONE if not is_of_people(results) else "No pair could be checked for an interaction."]
    told = f"Checked for an interaction: {plural(checked, 'pair')} of experiments with people in common."
    return [told if results.experiments["experiment"].isin(pairs["experiment"]).all() else f"{told} No other pair was."]


def tangles(one: Results) -> list[Combinations]:
    """For the pairs that flag one experiment, the most serious first."""
    pairs = flagged_pairs(one.measured)
    own = pairs[pairs["experiment_id"].isin(one.experiments.index)]
    return [_combinations(one, pair) for pair in own.head(MOST_PAIRS).itertuples()]


def as_table(combinations: Combinations) -> pd.DataFrame:
    return combinations.texts.rename_axis("Variant").reset_index()


def model_names(results: Results, cells: pd.DataFrame) -> np.ndarray:
    """That in which each cell is written. A sum that is seen only inside a ratio is a mean."""
    models = results.variants.drop_duplicates(["experiment", "metric"])[["experiment", "metric", "model"]]
    keys = cells[["experiment", "metric"]].astype("str")
    return keys.merge(models, "left", ["experiment", "metric"])["model"].fillna("mean").to_numpy()


def _combinations(one: Results, pair: Any) -> Combinations:
    cells = cells_of(one.measured, pair)
    if pair.interacts:
        model = MODELS[model_names(one, cells)[0]]
        texts = cells["observed"].map(model.format) + np.where(cells["is_best"], " ★", "")
        cells = cells.assign(value=cells["observed"], text=texts)
        caption, empty = f"{quoted(pair.metric)} per person, in each combination. ★ is the best.", EMPTY
    else:
        cells = cells.assign(value=cells["people"], text=cells["people"].map(count))
        caption, empty = "People in each combination. Each row should be split alike.", "0"
    controls = one.variants.loc[one.variants["is_control"], "variant"].tolist()
    rows, columns = (
        sorted(cells[name].unique(), key=lambda variant: variant not in controls)[:MOST_VARIANTS]
        for name in ("variant", "other_variant")
    )
    headings = [f"{clipped(pair.other, 24)}: {variant}" for variant in columns]

    def table(name: str) -> pd.DataFrame:
        wide = cells.set_index(["variant", "other_variant"])[name].unstack()
        return wide.reindex(index=rows, columns=columns).set_axis(headings, axis="columns")

    return Combinations(caption, table("value"), table("text").fillna(empty))
