"""A file of one slice of the people, such as mobile, leaves the other slices under that heading as they are."""

from dataclasses import replace

import numpy as np

from ..cells import any_in, group
from .pile import Pile, numbered

BETWEEN = " · "


def latest_of_each_day(pile: Pile, among: np.ndarray) -> np.ndarray:
    """Marks the rows `among` these that no later one of the same day has replaced."""

    def last_part(key: np.ndarray, rows: np.ndarray) -> np.ndarray:
        last = pile.last_row(key, rows)[key]
        return np.where(last >= 0, pile.part[last], -1)

    if not pile.is_one_slice.any():
        return among & (pile.part == last_part(pile.day, among))
    alike = pile.sliced_by == pile.sliced_by[pile.last_row(pile.day, among)][pile.day]
    since = last_part(pile.day, among & ~(alike & pile.is_one_slice))
    return among & alike & (pile.part >= since) & (pile.part == last_part(group(pile.day, pile.slice), among))


def with_slices_as_segments(pile: Pile, stands: np.ndarray) -> tuple[Pile, np.ndarray]:
    """Where several slices stand, each becomes a segment. Its own segments go if it has overall rows to count by."""
    sliced = stands & (pile.slice > 0)
    if not sliced.any():
        return pile, stands
    several = sliced & any_in(
        pile.metric, sliced & (pile.slice != pile.slice[pile.last_row(pile.metric, sliced)][pile.metric])
    )
    segment, names = pile.table["segment"], pile.table["slice"]
    overall = segment.isna().to_numpy()
    inner = several & ~overall & (segment != names).to_numpy()
    labels = segment.mask(several & overall, names)
    labels[inner] = list(map(_within, segment[inner].tolist(), names[inner].tolist()))
    # The newest spelling, or Mobile and mobile would be two segments.
    key = group(pile.metric, numbered(labels)[0])
    labels = labels.mask(several, labels.array.take(pile.last_row(key, several)[key]))
    counted_twice = inner & any_in(group(pile.day, pile.slice), several & overall)
    return replace(pile, table=pile.table.assign(segment=labels)), stands & ~counted_twice


def _within(segment: str, whole: str) -> str:
    return BETWEEN.join(dict.fromkeys([*segment.split(BETWEEN), *whole.split(BETWEEN)]))
