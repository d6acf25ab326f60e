"""Every metric has one model."""

import numpy as np

from ..cells import any_in
from ..layouts.draft import METRIC, Draft
from ..roles import model_with


def check_models(draft: Draft) -> None:
    if np.ptp(draft["model"].codes):
        mixed = draft.differs(draft["model"].codes, *METRIC)
        draft.report(mixed, "metric", "{metric} is measured in two different ways.", "Give each its own metric name.")
    if "sd" in draft and "stated" not in draft and draft.row_count:
        _find_proportions(draft)


def _find_proportions(draft: Draft) -> None:
    """A mean m of ones and zeros has a whole total, and the sd √(m(1 − m)), taken over either n or n − 1."""
    people, mean, sd = draft.number("visitors"), draft.number("mean"), draft["sd"]
    with np.errstate(all="ignore"):
        total, least = mean * people, np.sqrt(mean * (1 - mean))
        most = least * np.sqrt(people / np.maximum(people - 1, 1))
    fits = (sd >= 0.995 * least) & (sd <= 1.005 * most) & (np.abs(total - np.round(total)) < 0.01)
    fits = draft.is_of(model_with("visitors", "mean")) & (fits | (people == 0))
    binary = ~any_in(draft.key(*METRIC), ~fits)
    if not binary.any():
        return
    draft.remodel(binary, model_with("visitors", "conversions"), people, np.round(np.nan_to_num(total)))
    draft["sd"] = np.where(binary, np.nan, sd)
    draft.notes.append("A mean of yes-or-no outcomes is read as a conversion rate.")
