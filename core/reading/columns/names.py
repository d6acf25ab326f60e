"""The columns whose headings say that they name a row: its variant, experiment, metric and date."""

from ...wording import listed, quoted
from ..problems import Choice
from ..roles import ColumnRole
from ..tables.finding import BLOCK
from ..vocabulary import Hint, is_exact, meaning, normal, reads
from .profiles import Profile

# What people are, or where they came from, which nobody assigned at random.
TRAITS = (
    r"mobile|desktop|tablet|phone|ios|android|iphone|web|app|chrome|safari|firefox|edge|(?:fe)?male|(?:wo)?men|m|f"
    r"|(?:new|returning|existing)(?: (?:user|visitor|customer)s?)?|organic|paid|direct|referral|social|search|email"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|week(?:day|end)s?|north|south|east|west|\d\d ?[-–] ?\d\d|\d\d\+"
    r"|usa?|uk|gb|de|fr|ca|au|es|united (?:states|kingdom)|germany|france|canada|spain|other|unknown"
)
ARMS = r"(?:.*[ _-])?(?:control|ctrl|original|baseline|holdout|treatment|test|variant|variation|b)(?:[ _\d-].*)?"


def find_names(profile: Profile) -> None:
    profile.give(ColumnRole.VARIANT, _headed_as_variants(profile) or _holding_variants(profile), 1)
    projects = sorted(profile.best(Hint.PROJECT), key=lambda name: name == BLOCK)
    projects = [name for name in projects if not _follows_the_variant(profile, name)]
    profile.give(ColumnRole.EXPERIMENT, profile.best(ColumnRole.EXPERIMENT) or projects, 1)
    metrics = (name for name in profile.best(ColumnRole.METRIC) if "metric" in normal(name) or profile.is_text(name))
    profile.give(ColumnRole.METRIC, metrics, 1)
    timed = profile.has(ColumnRole.DATE, ColumnRole.DAY)
    for name in profile.best(ColumnRole.DATE, ColumnRole.DAY):
        if not timed and (role := _time_role(profile, name)):
            profile.give(role, [name])


def _follows_the_variant(profile: Profile, name: str) -> bool:
    """Where each of several campaigns has a single variant, the campaigns are no experiments."""
    variants, sample = profile.given(ColumnRole.VARIANT), profile.sample
    return bool(variants) and 1 < profile.groups([name], sample) == profile.groups([name, *variants], sample)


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


def doubt_variant(profile: Profile) -> Choice | None:
    """Mobile and desktop, or new and existing customers, differ for reasons of their own. They are not a test."""
    for name in profile.given(ColumnRole.VARIANT)[:1]:
        cells, heading = profile.sample[name], meaning(name)
        is_headed = name in profile.stated or (heading.role == ColumnRole.VARIANT and not heading.vague)
        if is_headed or cells.matches(ARMS).any() or cells.distinct < 2:
            return None
        is_segment = heading.role == ColumnRole.SEGMENT and not reads(name, ColumnRole.SEGMENT)
        if is_segment or cells.matches(f"|{TRAITS}").all():
            problem = (
                f"No column is named as the variant. {quoted(name)} holds {listed(cells.text.unique(), 3)}, which look "
                "like kinds of people, and not like the arms of a test."
            )
            answers = {"Yes, compare them": {str(ColumnRole.VARIANT): [name]}}
            return Choice(f"Is {quoted(name)} what was tested?", problem, name, answers)
    return None


def _time_role(profile: Profile, name: str) -> ColumnRole | None:
    headed_date = normal(name) == ColumnRole.DATE
    if profile.is_date(name) or (headed_date and not profile.is_number(name)):
        return ColumnRole.DATE
    if profile.is_numbered(name) and (headed_date or meaning(name).role == ColumnRole.DAY):
        return ColumnRole.DAY
    return None
