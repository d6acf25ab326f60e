"""One spelling for each name in a survey, and which variants are no part of the test."""

import numpy as np
import pandas as pd

from ....people.inputs import Naming
from ....people.survey import Survey
from ...cells import Column, firsts
from ...vocabulary import NAMELESS, OVERALL
from ..labels import one_spelling, outside_the_test, without_stray_stops
from .origin import Origin


def naming_of(survey: Survey, origin: Origin) -> Naming:
    """Each name takes the spelling that most rows have."""
    rows = survey.everyone.rows
    names = {role: origin.spell(role, held) for role, held in survey.names.items()}
    names["variant"] = without_stray_stops(names["variant"], rows)
    if "segment" in names:
        names["segment"] = _as_segments(names["segment"])
    names = {role: one_spelling(column, weights=rows) for role, column in names.items()}

    experiment = names["experiment"].folded.codes if "experiment" in names else None
    outside = outside_the_test(names["variant"], experiment) | names["variant"].matches(NAMELESS)
    spellings, texts = {}, {}
    for role, column in names.items():
        same = pd.factorize(column.text)[0]
        chosen = survey.names[role].take(firsts(same)[same]).tolist()
        spellings[role] = dict(zip(survey.names[role].tolist(), chosen, strict=True))
        texts[role] = dict(zip(chosen, column.text, strict=True))
    return Naming(spellings, texts, outside.tolist())


def _as_segments(column: Column) -> Column:
    """Neither a blank nor "All" may pass for the overall row."""
    values = column.values
    values = values.where(~values.str.fullmatch(OVERALL), values + " (segment)")
    return Column(values.where(values != "", "(not set)"), column.codes)


def spelled(names: pd.DataFrame, naming: Naming, role: str) -> pd.Series:
    """For each row of names as the database holds them, its text for a role, or "" where there is no such role."""
    if role not in names:
        return pd.Series(np.full(len(names), ""), names.index, "str")
    return names[role].map(naming.spellings[role]).map(naming.texts[role]).astype("str")
