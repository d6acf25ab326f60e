"""The columns whose headings say that they name a row: its variant, experiment, metric and date."""

from ..roles import ColumnRole
from ..tables.finding import BLOCK
from ..vocabulary import Hint, is_exact, meaning, normal
from .profiles import Profile


def find_names(profile: Profile) -> None:
    profile.give(ColumnRole.VARIANT, _headed_as_variants(profile) or _holding_variants(profile), 1)
    projects = sorted(profile.best(Hint.PROJECT), key=lambda name: name == BLOCK)
    profile.give(ColumnRole.EXPERIMENT, profile.best(ColumnRole.EXPERIMENT) or projects, 1)
    metrics = (name for name in profile.best(ColumnRole.METRIC) if "metric" in normal(name) or profile.is_text(name))
    profile.give(ColumnRole.METRIC, metrics, 1)
    for name in profile.best(ColumnRole.DATE, ColumnRole.DAY):
        if role := _time_role(profile, name):
            profile.give(role, [name])


def _headed_as_variants(profile: Profile) -> list[str]:
    """The likeliest first. Among vague headings such as "Group", that is the one over a control's name."""
    names = profile.best(ColumnRole.VARIANT) or list(filter(is_exact, profile.free(ColumnRole.VARIANT)))
    names.sort(key=lambda name: not is_exact(name) and profile.sample[name].distinct < 2)
    if names and meaning(names[0]).vague:
        names.sort(key=lambda name: not profile.has_control(name))
    return names


def _holding_variants(profile: Profile) -> list[str]:
    """For want of a heading: a column with a control's name in it, a label, or the only column of text."""
    if profile.has(ColumnRole.VARIANT):
        return []
    text = list(filter(profile.is_text, profile.best(Hint.UNKNOWN, Hint.LABEL, Hint.PROJECT)))
    possible = (*profile.best(ColumnRole.EXPERIMENT, ColumnRole.CONTROL), *text, *profile.best(ColumnRole.SEGMENT))
    with_control = list(filter(profile.has_control, possible))
    only_text = text if len(text) == 1 else []
    return with_control or profile.best(Hint.LABEL) or profile.best(Hint.PROJECT) or only_text


def _time_role(profile: Profile, name: str) -> ColumnRole | None:
    headed_date = normal(name) == ColumnRole.DATE
    if profile.is_date(name) or (headed_date and not profile.is_number(name)):
        return ColumnRole.DATE
    if profile.is_numbered(name) and (headed_date or meaning(name).role == ColumnRole.DAY):
        return ColumnRole.DAY
    return None
