"""Every number is one that could be true."""

import numpy as np

from ...models import MODELS, Model
from ..layouts.draft import EXPERIMENT, METRIC, Draft
from ..roles import NUMBER_ROLES, SIZE_ROLES, ColumnRole

CORRECT = "Correct the cell."
MOST_COUNTED = 1e15  # beyond this a float no longer counts in ones
MOST_MEASURED = 1e45
TOTALS = [model.value_column for model in MODELS.values() if not model.is_average]
NEVER_NEGATIVE = (*SIZE_ROLES, "cost", *TOTALS, "nonzero", "crossovers", "order_count", "allocation")


def check_amounts(draft: Draft) -> None:
    for role in NUMBER_ROLES:
        if role in draft:
            _check_range(draft, role)
    visitors = draft.number("visitors")
    draft.report(
        np.abs(visitors - np.round(visitors)) > 1e-6, "visitors", "{cell} is not a whole number of visitors.", CORRECT
    )
    for model in MODELS.values():
        if model.value_column in draft and not model.is_average:
            _check_against_size(draft, model)
    if "allocation" in draft:
        problem = "{variant} has traffic, but a planned share of zero."
        draft.report((draft["allocation"] == 0) & (draft.sizes() > 0), "allocation", problem, CORRECT)


def _check_range(draft: Draft, role: str) -> None:
    draft.report(np.isinf(draft[role]), role, "{cell} is not a number.", CORRECT)
    most = MOST_COUNTED if role in ("visitors", "events") else MOST_MEASURED
    draft.report(np.abs(draft[role]) > most, role, "{cell} is too large to be true.", CORRECT)
    if role == "sd":
        draft.report(draft[role] < 0, role, "{cell} in {column} gives a spread below zero.", CORRECT)
    elif role in NEVER_NEGATIVE:
        draft.report(draft[role] < 0, role, "{column} is {cell}, but cannot be negative.", CORRECT)
    elif role in ("prior_alpha", "prior_beta"):
        draft.report(draft[role] <= 0, role, "{column} is {cell}, but a prior must be above zero.", CORRECT)


def _check_against_size(draft: Draft, model: Model) -> None:
    """A share is at most the whole, and nothing happens without traffic."""
    own = draft.is_of(model)
    size_role, value_role = model.columns
    size, value = draft.number(size_role), draft[value_role]

    def excess(row: int) -> str:
        return f"There are more {value_role} ({value[row]:,.12g}) than {size_role} ({size[row]:,.12g})."

    if model.is_proportion:
        fix = "Correct the counts, or read them as events if one visitor can have several."
        draft.report(own & (value > size), value_role, excess, fix)
    else:
        problem = f"{{column}} is {{cell}}, but the {size_role.replace('_', ' ')} is zero."
        # What was free has no cost per result, but its other metrics stand.
        lost = METRIC if size_role == ColumnRole.COST else EXPERIMENT
        draft.report(own & (value > 0) & (size == 0), value_role, problem, CORRECT, lost)
