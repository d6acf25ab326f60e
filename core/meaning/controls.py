"""Which variant of each experiment is its control."""

import re

import numpy as np
import pandas as pd

ARM = r"(?:variant|variation|version|group|arm|cell|bucket|treatment|test|var|v)"
# Most telling first, so "Control" wins over "Holdout" and either over "A".
CONTROL_NAMES = (
    rf"(?:{ARM} ?)?(?:control|ctrl|ctl|kontrolle|kontrollgruppe|contrôle|controle|controllo|témoin)(?: ?{ARM})?",
    r"original|originale|baseline",
    r"(?:\S+ ){0,2}control\d*(?: \S+){0,2}",
    r"(?:\S+ ){0,2}(?:original|baseline)(?: \S+){0,2}",
    r"(?:hold ?out|hold ?back|default|current|existing|champion|status quo|placebo|reference|base|old)(?: \S+)?",
    r"off|false|disabled|unexposed|untreated|no change",
    rf"(?:{ARM} ?)?0",
    rf"(?:{ARM} ?)?a",
)
PATTERNS = [re.compile(name) for name in CONTROL_NAMES]
ANY_OF_THEM = re.compile("|".join(f"(?:{name})" for name in CONTROL_NAMES))
DENIED = re.compile(r"\b(?:no|non|not|vs) (?:control|original|baseline)")
SEPARATORS = re.compile(r"[\s_\-–()\[\]:.#]+")


def likeness(names: pd.Index) -> np.ndarray:
    """How much each name sounds like a control's: 0 if not at all."""
    return np.array([_likeness(name) for name in names.tolist()], int)


def _likeness(name: str) -> int:
    words = SEPARATORS.sub(" ", name.lower()).strip()
    if not ANY_OF_THEM.fullmatch(words) or DENIED.search(words):
        return 0
    return next(len(PATTERNS) - place for place, pattern in enumerate(PATTERNS) if pattern.fullmatch(words))


def choose_controls(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """For each row: is it its experiment's control, and was that control assumed for want of a flag or a name?"""
    experiment, experiments = pd.factorize(table["experiment"])
    variant, names = pd.factorize(table["variant"])
    unnamed = len(CONTROL_NAMES) + 1
    size = max(len(table), 1)
    best = np.full(len(experiments), np.iinfo(np.int64).max)
    ranks = np.where(table["control"].to_numpy(bool), 0, unnamed - likeness(names)[variant])
    np.minimum.at(best, experiment, ranks * size + np.arange(len(table)))
    return variant == variant[best % size][experiment], (best // size == unnamed)[experiment]
