"""Each metric once, however many experiments measure it, with how its meaning was settled among them."""

import pandas as pd

from ..analysis.results import Results
from ..domain.metric import Goal, Role, Source
from ..meaning.statements import fold
from ..models.ratio import MODEL as RATIO


def catalogue(results: Results) -> pd.DataFrame:
    """A row a metric: the most used first, in an order that no definition changes. Its index is the folded name.

    Beside `metric`, `model` and `is_asked`, each column counts experiments: all that have it, those in which it has
    each role or is better `lower`, and those in which its role or its goal is `guessed`, is `in_file`, or is in any
    way their `own`; and those in which it is `of_people`, is `dated`, `has_history` or is `not_as_defined`.
    """
    rows = results.metrics
    is_alone = ~rows["experiment"].duplicated(keep=False)  # an only metric decides, and that is no guess
    not_own = [Source.GUESS, Source.METRIC]
    metric, sums = results.measured.arms.metric[rows.index], results.measured.counted[rows.index]
    marks = pd.DataFrame(
        {
            "experiments": True,
            **{str(role): rows["role"] == role for role in Role},
            "lower": rows["goal"] == Goal.LOWER,
            "role_guessed": rows["role_source"].eq(Source.GUESS) & ~is_alone,
            "goal_guessed": rows["goal_source"] == Source.GUESS,
            "role_in_file": rows["role_source"] == Source.FILE,
            "goal_in_file": rows["goal_source"] == Source.FILE,
            "role_own": ~rows["role_source"].isin(not_own),
            "goal_own": ~rows["goal_source"].isin(not_own),
            "may_repeat": rows["may_repeat"],
            "may_return": rows["may_return"] & rows["repeats"].eq(True),
            "of_people": metric.of_people | rows["model"].eq(RATIO.name),
            "not_as_defined": pd.notna(metric.lacks),
            "dated": metric.dated,
            "has_history": sums.squares_left > 0,
        }
    )
    names = rows["metric"].map({name: fold(name) for name in rows["metric"].unique()}).rename("name")
    table = rows[["metric", "model"]].groupby(names, sort=False).first().join(marks.groupby(names).sum())
    table["is_asked"] = table.index.isin([fold(name) for name in results.questions["metric"].unique()])
    return table.sort_values("experiments", ascending=False, kind="stable")


def guessed(metrics: pd.DataFrame) -> pd.Series:
    """Marks the rows of a `catalogue` that rest on a guess somewhere."""
    return metrics["role_guessed"].gt(0) | metrics["goal_guessed"].gt(0)


def search(metrics: pd.DataFrame, words: str) -> pd.DataFrame:
    for word in fold(words).split():
        metrics = metrics[metrics.index.str.contains(word, regex=False)]
    return metrics
