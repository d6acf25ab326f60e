"""What is shown of a result, and what is withheld. Screens, charts, reports and the workbook all go by this."""

from math import isnan

import pandas as pd

from .. import wording
from ..domain.verdict import Verdict
from ..models import MODELS, Model

LIFTS = ["lift", "lift_lower", "lift_upper", "realistic_lift", "realistic_lower", "realistic_upper"]
STANDING = ["leader", "p_best", "p_beat_control", "chance", "expected_loss"]


def shown(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of a result table, with whatever would mislead left empty.

    - A metric with too little data has no effect, and a test that is too early has no leader or chances either.
    - Where control has too few conversions for a percentage, the plain `difference` is shown. Elsewhere it is not.
    """
    too_little = rows["too_little"].astype(bool)
    as_difference = rows["few_in_control"].astype(bool) | rows["lift"].isna()
    too_early = too_little & rows["verdict"].eq(Verdict.TOO_EARLY)
    withheld = {"difference": too_little | ~as_difference}
    withheld |= dict.fromkeys(LIFTS, too_little | as_difference) | dict.fromkeys(STANDING, too_early)
    return rows.assign(**{name: rows[name].mask(hidden) for name, hidden in withheld.items() if name in rows})


def effects(rows: pd.DataFrame) -> list[str]:
    """Each shown row's lift, or its difference."""
    return [
        MODELS[model].format_difference(difference) if isnan(lift) else wording.lift(lift)
        for lift, difference, model in zip(rows["lift"], rows["difference"], rows["model"], strict=True)
    ]


def risk(loss: float, estimate: float, model: Model) -> str:
    """Expected loss as a share of the variant's own value, where that is positive."""
    if not estimate > 0 or loss > estimate * 10:
        return model.format_size_of(loss)
    return "<0.01%" if loss < estimate * 1e-4 else wording.lift(loss / estimate).lstrip("+")
