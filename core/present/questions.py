"""Open questions in words: one for each cause and metric, however many experiments it touches."""

import shlex
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from ..analysis.questions.doubts import Cause
from ..analysis.results import Results
from ..analysis.run import Analysis
from ..domain.definitions import MetricDefinition
from ..domain.forms import USUAL_CAP
from ..domain.metric import Goal, Role
from ..domain.question import Answer, Question
from ..domain.verdict import Verdict
from ..wording import quoted
from .labels import call, to_do

COLUMNS = ["cause", "metric", "question", "experiment", "answer", "verdict", "winner", "option"]
ANSWERS = {
    (Cause.HARM, MetricDefinition(role=Role.GUARDRAIL)): "Yes, it is a guardrail",
    (Cause.HARM, MetricDefinition(role=Role.GUARDRAIL, goal=Goal.HIGHER)): "Yes, it must not fall",
    (Cause.HARM, MetricDefinition(role=Role.GUARDRAIL, goal=Goal.LOWER)): "Yes, it must not rise",
    (Cause.HARM, MetricDefinition(role=Role.SECONDARY)): "No, only watch it",
    (Cause.HARM, MetricDefinition(goal=Goal.LOWER)): "No, lower is better",
    (Cause.DIRECTION, MetricDefinition(goal=Goal.HIGHER)): "Higher is better",
    (Cause.DIRECTION, MetricDefinition(goal=Goal.LOWER)): "Lower is better",
    (Cause.REPEATS, MetricDefinition(repeats=True)): "Yes, more than once",
    (Cause.REPEATS, MetricDefinition(repeats=False)): "No, once each",
    (Cause.RETURNING, MetricDefinition(returning=True)): "Yes, they come back",
    (Cause.RETURNING, MetricDefinition(returning=False)): "No, each day's are new",
    (Cause.OUTCOME, MetricDefinition(role=Role.PRIMARY)): "Yes, it decides",
    (Cause.CAP, MetricDefinition(cap=USUAL_CAP)): "Yes, cap the top 1%",
    (Cause.CAP, MetricDefinition(cap=1)): "No, count them in full",
}
QUESTIONS = {
    Cause.HARM: "Should {metric} be able to stop a winner?",
    Cause.DIRECTION: "Is higher or lower better for {metric}?",
    Cause.REPEATS: "Can one person count more than once in {metric}?",
    Cause.RETURNING: "Do the same people count on several days of {metric}?",
    Cause.OUTCOME: "Is {metric} the outcome that the test was meant to change?",
    Cause.CAP: "Should the largest values of {metric} be capped?",
}
DETAILS = {
    Cause.HARM: "A variant that wins elsewhere may be harming it, and it has no role yet.",
    Cause.DIRECTION: "Its name does not say, and the call depends on it.",
    Cause.REPEATS: "The file has totals only. If a few people click, order or visit many times, the odds are too sure.",
    Cause.RETURNING: "If they do, the days add up to fewer people than they seem to, and the odds are less sure.",
    Cause.OUTCOME: "It looks like a trait, or like the treatment itself. If it is, add the real outcome to the file.",
    Cause.CAP: "A few people cause most of its spread, and the call depends on them. A cap treats all variants alike.",
}


@dataclass(frozen=True)
class Asked:
    question: Question
    metric: str
    experiments: tuple[str, ...]
    outcomes: tuple[str, ...]  # for each answer, what it would mean
    options: tuple[str, ...]  # for each answer, how the command line gives it
    blocking: bool  # otherwise it only offers a way out of a health check


@lru_cache(1024)
def question_text(cause: Cause, metric: str) -> str:
    return QUESTIONS[cause].format(metric=quoted(metric))


def question_table(analysis: Analysis) -> pd.DataFrame:
    """A row for each question, experiment and answer. Its index holds rows of `analysis.questions`."""
    outcomes, measured = analysis.questions, analysis.measured
    metrics = measured.arms.metric.name[outcomes.arm]
    # Thousands of rows share a few answers, each one object, and hashing an answer is slow.
    kinds = list(zip(outcomes.cause, map(id, outcomes.answer), metrics, strict=True))
    words = {
        (cause, key, metric): (ANSWERS[cause, answer], f"--define={shlex.quote(f'{metric}:{answer.as_text()}')}")
        for (cause, key, metric), answer in dict(zip(kinds, outcomes.answer, strict=True)).items()
    }
    columns = {
        "cause": outcomes.cause,
        "metric": metrics,
        "question": list(map(question_text, outcomes.cause, metrics)),
        "experiment": measured.experiments.name[measured.arms.metric.experiment_id[outcomes.arm]],
        "answer": [words[kind][0] for kind in kinds],
        "verdict": outcomes.verdict,
        "winner": outcomes.winner,
        "option": [words[kind][1] for kind in kinds],
    }
    return pd.DataFrame(columns, dtype="str").sort_values(["cause", "metric", "experiment"], kind="stable")


def gathered(results: Results) -> list[Asked]:
    """The open questions, those that hold up the most experiments first."""
    if results.analysis is None:
        return []
    experiments = results.experiments.set_index("experiment")
    found = []
    for (cause, metric), rows in results.questions.groupby(["cause", "metric"], sort=False):
        answers, outcomes, options = [], [], []
        for label, own in rows.groupby("answer", sort=False):
            definition = results.analysis.questions.answer[own.index[0]]
            answers.append(Answer(label, {"metrics": {metric: definition.as_patch()}}))
            outcomes.append(_outcome(own, experiments))
            options.append(own["option"].iloc[0])
        names = tuple(rows["experiment"].unique())
        question = Question(cause, rows["question"].iloc[0], DETAILS[Cause(cause)], tuple(answers))
        blocking = bool(experiments.loc[list(names), "verdict"].eq(Verdict.NEEDS_ANSWER).any())
        found.append(Asked(question, metric, names, tuple(outcomes), tuple(options), blocking))
    return sorted(found, key=lambda asked: (not asked.blocking, -len(asked.experiments)))


def _outcome(rows: pd.DataFrame, experiments: pd.DataFrame) -> str:
    if len(rows) > 1:
        return to_do(rows["verdict"])
    [row] = rows.itertuples()
    return call(row.verdict, row.winner, experiments.loc[row.experiment, "control"])
