"""One spelling for each name in a survey, and which variants are no part of the test."""

import numpy as np
import pandas as pd

from ....people.inputs import Naming
from ....people.survey import Survey
from ...cells import Column
from ...vocabulary import NAMELESS, OVERALL
from ..labels import one_spelling, outside_the_test, without_stray_stops


def naming_of(survey: Survey) -> Naming:
    """Each name takes the spelling that most rows have."""
    rows = survey.everyone.rows
    names = {role: Column.of(texts.astype("str")) for role, texts in survey.names.items()}
    names["variant"] = without_stray_stops(names["variant"], rows)
    if "segment" in names:
        names["segment"] = _as_segments(names["segment"])
    names = {role: one_spelling(column, weights=rows) for role, column in names.items()}

    experiment = names["experiment"].folded.codes if "experiment" in names else None
    outside = outside_the_test(names["variant"], experiment) | names["variant"].matches(NAMELESS)
    spellings = {role: dict(zip(survey.names[role], column.text, strict=True)) for role, column in names.items()}
    return Naming(spellings, outside.tolist())


def _as_segments(column: Column) -> Column:
    """Neither a blank nor "All" may pass for the overall row."""
    values = column.values
    values = values.where(~values.str.fullmatch(OVERALL), values + " (segment)")
    return Column(values.where(values != "", "(not set)"), column.codes)


def spelled(survey: Survey, naming: Naming, role: str) -> pd.Series:
    """For each row of a survey, its name for a role, or "" where the table has no such role."""
    if role not in survey.names:
        return pd.Series(np.full(len(survey.names), ""), dtype="str")
    return survey.names[role].map(naming.spellings[role])
