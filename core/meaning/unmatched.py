"""Definitions that fit nothing in the data, which a slip of the keyboard would otherwise leave silently unused."""

from collections.abc import Collection, Iterator

from ..domain.design import Design
from ..domain.problem import Problem
from ..domain.settings import Settings
from ..domain.split import ANY_SPLIT
from ..wording import listed, quoted
from .statements import Names, fold
from .variants import planned_shares

FIX = "Check the spelling in the settings, or remove the entry."


def unmatched(design: Design, settings: Settings, explained: Collection[str]) -> list[Problem]:
    """`explained` has the metrics whose absence is reported already."""
    present = design.arms.metric.name
    lacking = {name: settings.metrics[name] for name in _absent(settings.metrics, present) if name not in explained}
    metrics = [part for name, each in lacking.items() for part in (each.of or name, each.per) if part]
    metrics += [*settings.priors, *filter(None, [settings.primary])]
    experiments = [*settings.experiments, *settings.primary_of, *settings.goal_of]
    kinds = {"metric": (metrics, present), "experiment": (experiments, design.experiments.name)}
    problems = [
        Problem(None, None, None, None, f"The settings name the {kind} {listed(absent)}, which the data lacks.", FIX)
        for kind, (named, present) in kinds.items()
        if (absent := _absent(named, present))
    ]
    return problems + list(_within_experiments(design, settings))


def _absent(named: Collection[str], present: Collection[str]) -> list[str]:
    known = set(map(fold, set(present))) if named else set()
    return [name for name in dict.fromkeys(named) if fold(name) not in known]


def _within_experiments(design: Design, settings: Settings) -> Iterator[Problem]:
    named = dict.fromkeys([*settings.experiments, *settings.primary_of, *settings.goal_of])
    for experiments, key in Names(design.experiments.name).matches({name: name for name in named}):
        rows, name = design.arms.by_experiment.rows_of(experiments), design.experiments.name[experiments[0]]
        variants, definition = design.arms.variant[design.arms.peers(rows[0])], settings.experiments.get(key)
        metrics = [*settings.goal_of.get(key, {}), settings.primary_of.get(key)]
        faults = []
        if definition:
            metrics += [*definition.metrics, definition.primary]
            if definition.control and _absent([definition.control], variants.name):
                faults.append(f"It has no variant {quoted(definition.control)} to be its control.")
            if definition.margin and design.experiments.control_guessed[experiments[0]]:
                faults.append("It has a margin but no control to hold it against, so the margin is not used.")
            split = definition.split
            if split not in (None, ANY_SPLIT) and planned_shares(split, variants.name, variants.is_control) is None:
                faults.append("Its planned split does not have one share for each variant, and is not used.")
        if absent := _absent([metric for metric in metrics if metric], design.arms.metric.name[rows]):
            faults.append(f"The settings name the metric {listed(absent)}, which this experiment lacks.")
        yield from (Problem(None, None, None, name, fault, FIX) for fault in faults)
