"""Plain formats: CSV, JSON, a table for the terminal and a summary for a chat."""

import json
import re
from dataclasses import replace

import pandas as pd

from ... import wording
from ...analysis.results import Results
from ...domain.metric import Goal
from ...domain.verdict import Verdict
from ...models import MODELS
from ...reading import neutralise
from .. import tables
from ..counting import counting_notes
from ..interactions import as_table, checked_against, pairs_checked, tangles
from ..money import money_note, worth_notes
from ..plans import plan_notes
from ..questions import Asked, gathered
from ..record import DECISION, decision_of, decisions

TABLES = ("variants", "experiments", "metrics", "checks", "questions", "history", "segments", "interactions")
CONTROL_CODES = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# What chat tools turn into links, mentions, emoji or emphasis. An invisible joiner after each keeps it text.
CHAT_MARKUP = re.compile(r"[@<\[\]*_~`#]|:(?=\S)|\.(?=[A-Za-z])|\{(?=\{)")
MOST_IN_CHAT = 10
DUE = [Verdict.SHIP, Verdict.NEEDS_ANSWER, Verdict.CHECK_DATA, Verdict.KEEP_CONTROL, Verdict.NO_DIFFERENCE]


def table_of(results: Results, name: str) -> pd.DataFrame:
    found = getattr(results, name)
    return found() if callable(found) else found


def to_csv(results: Results, table: str = "variants") -> bytes:
    """Where there are decisions, each row has its experiment's."""
    rows, made = table_of(results, table), results.experiments[["experiment", *DECISION]]
    if "decision" not in rows and made["decision"].notna().any():
        rows = rows.merge(made, "left", "experiment")
    return neutralise(rows).to_csv(index=False, lineterminator="\n").encode()


def to_json(results: Results, table: str = "variants") -> bytes:
    """Unrounded, with null for whatever is empty or unbounded."""
    document = {}
    for name in dict.fromkeys(["variants", "experiments", "questions", "problems", table]):
        frame = table_of(results, name).replace([float("inf"), float("-inf")], float("nan"))
        columns = (column.astype(object).where(column.notna(), None).tolist() for _, column in frame.items())
        names = list(frame.columns)
        document[name] = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    return json.dumps(document, default=pd.Timestamp.isoformat, allow_nan=False).encode() + b"\n"


def to_table(results: Results, table: str | None = None) -> bytes:
    """The portfolio, decisions first. A few experiments get their reasons and variants too."""
    ordered = tables.decisions_first(results.experiments)
    parts = [tables.headline(ordered), *provenance(replace(results, source=""))]
    if table:
        parts.append(_aligned(table_of(results, table).astype(object).map(_cell)))
    elif len(ordered) > 5:
        parts.append(_aligned(tables.portfolio(ordered, results.settings.currency)))
        parts += money_note(ordered)
    else:
        for it in ordered.itertuples():
            one = results.only(it.experiment)
            notes = [f"Note: {message}" for message in one.checks.loc[~one.checks["blocks"], "message"]]
            notes += filter(None, [checked_against(one)] if len(one.interactions) else [])
            lines = [it.experiment, it.reason, *plan_notes(it), *worth_notes(one), *assumptions(it)]
            parts.append("\n".join(map(printable, [*lines, *counting_notes(one, it.metric), *notes])))
            parts.append(_aligned(tables.variants(one, it.metric)))
            parts += [f"{printable(each.caption)}\n{_aligned(as_table(each))}" for each in tangles(one)]
    if table in (None, "interactions"):
        parts += pairs_checked(results)
    if made := _decided(ordered):
        parts.append("\n".join(map(printable, ["Decided", *made])))
    if not table:
        parts += map(with_options, gathered(results))
    return ("\n\n".join(parts) + "\n").encode()


def with_options(asked: Asked) -> str:
    """A question, and the option that gives each of its answers."""
    lines = [f"{asked.question.text} {asked.question.detail} It concerns {wording.listed(asked.experiments, 3)}."]
    for answer, outcome, option in zip(asked.question.answers, asked.outcomes, asked.options, strict=True):
        lines += [f"  {answer.label}: {outcome}", f"    {option}"]
    return "\n".join(map(printable, lines))


def to_chat(results: Results) -> str:
    """A few lines to paste into a chat: the tally, what needs a decision, and what was decided."""
    ordered = tables.decisions_first(results.experiments)
    if len(ordered) == 1:
        notes = results.checks.loc[~results.checks["blocks"], "message"]
        lines = [f"{wording.clipped(ordered['experiment'].iloc[0])}: {ordered['reason'].iloc[0]}", *("Note: " + notes)]
        it = next(ordered.itertuples())
        lines += filter(None, [decision_of(it), *plan_notes(it), *worth_notes(results)])
    else:
        due = ordered[ordered["verdict"].isin(DUE) & ordered["decision"].isna()]
        lines = [tables.headline(ordered)]
        lines += _bullets([f"{wording.clipped(it.experiment)}: {it.reason}" for it in due.itertuples()])
        if made := _decided(ordered):
            lines += ["Decided:", *_bullets(made)]
    return "\n".join(map(inert, [*lines, *provenance(results)]))


def inert(text: str) -> str:
    """On one line, and with nothing that a chat tool would act on."""
    return CHAT_MARKUP.sub("\\g<0>\u2060", printable(text))


def provenance(results: Results) -> list[str]:
    """What a reader of a report must know of its data and settings."""
    lines = [f"Data: {results.source}."] if results.source else []
    if phrases := results.settings.described(results.defaults):
        lines.append(f"Settings changed: {'; '.join(phrases)}.")
    return list(map(printable, lines))


def assumptions(it: pd.Series) -> list[str]:
    """What was assumed of an experiment, given its row of the experiments table."""
    sentences = {
        f"No control was named, so lifts are against {wording.quoted(it.control)}.": it.control_assumed,
        f"No primary metric was marked, so {wording.quoted(it.metric)} decides.": it.metric_assumed,
        f"{it.goal.title()} is taken to be better.": it.goal_assumed
        and (it.goal == Goal.LOWER or not MODELS[it.model].is_proportion),
    }
    return [sentence for sentence, applies in sentences.items() if applies]


def printable(text: str) -> str:
    """On one line, and without codes that would drive a terminal or turn the text round."""
    return CONTROL_CODES.sub(" ", text)


def _decided(experiments: pd.DataFrame) -> list[str]:
    return [f"{wording.clipped(name)}: {what}" for name, what in decisions(experiments).itertuples(index=False)]


def _bullets(lines: list[str]) -> list[str]:
    more = [f"…and {len(lines) - MOST_IN_CHAT:,} more."] if len(lines) > MOST_IN_CHAT else []
    return [*(f"• {line}" for line in lines[:MOST_IN_CHAT]), *more]


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.5g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def _aligned(table: pd.DataFrame) -> str:
    columns = [
        [printable(name), *(wording.clipped(printable(text), 200 if name.islower() else 40) for text in column)]
        for name, column in table.items()
    ]
    widths = [max(map(len, column)) for column in columns]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns, strict=True))
