"""What was shipped, and what it is worth."""

from functools import partial

import pandas as pd
import streamlit as st

from core import ledger, ledger_totals, wording
from core.analysis.portfolio.ledger import Unvalued
from core.present.labels import TERMS
from core.present.money import ASSUMPTION, UNVALUED, left_out, money, money_range
from core.present.reports.workbook import ledger_to_xlsx
from core.present.shown import effects, shown
from core.workspace.board import Board
from core.workspace.saved import Decision
from core.workspace.visit import Visit
from pages.shell.markdown import escape_markdown
from pages.widgets import controls
from pages.widgets.insights.worth import worth_button
from pages.widgets.tables import paged_experiment_table, show_table

NOUNS = {"shipped": ("shipped change", "Shipped"), "winners": ("winner", "Still to ship")}


def value_ledger(visit: Visit, board: Board) -> None:
    made = visit.decisions()
    shipped = made[made["decision"].eq(Decision.SHIPPED) & (not board.is_sample)]
    ledgers = {"shipped": ledger(board.results, shipped), "winners": ledger(board.results)}
    labels = {kind: f"{NOUNS[kind][1]} **{len(rows):,}**" for kind, rows in ledgers.items() if len(rows)}
    if not labels:
        st.info("Nothing is recorded as shipped, and no experiment has a winner yet.", icon=":material/info:")
        return
    kind = next(iter(labels))
    with st.container():
        if len(labels) > 1:
            kind = controls.switch("Ledger", "ledger", labels, label_visibility="collapsed") or kind
    entries, currency, (noun, title) = ledgers[kind], board.results.settings.currency, NOUNS[kind]
    total = ledger_totals(entries).iloc[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(escape_markdown(_headline(entries, total, noun, currency)), anchor=False, width="stretch")
        worth_button(visit, entries["metric"], is_needed=not total["valued"])
        workbook = partial(ledger_to_xlsx, board.results, entries, title)
        st.download_button("Workbook", workbook, "ledger.xlsx", on_click="ignore", icon=":material/download:")
    st.caption(" ".join(_notes(entries, any_shipped="shipped" in labels)))
    if total["valued"]:
        _figures(total, currency)

    with st.grid(2, min_column_width=420):
        when = "By quarter shipped" if kind == "shipped" else "By quarter of last data"
        for by, heading in {"owner": "By owner", "quarter": when}.items():
            with st.card(heading, height="stretch"):
                show_table(_totals(entries, by, currency), heading)
    paged_experiment_table(_entries(entries, currency), "ledger", "Each entry's lift and yearly value")


def _headline(entries: pd.DataFrame, total: pd.Series, noun: str, currency: str | None) -> str:
    if not total["valued"]:
        hint = (
            " Say what their metrics are worth to see the money."
            if Unvalued.NO_WORTH in set(entries["unvalued"])
            else ""
        )
        return f"{wording.plural(len(entries), noun)}.{hint}"
    these = wording.plural(total["valued"], f"{noun} is", f"{noun}s are")
    return f"{these} worth about {money(total['yearly_value'], currency)} a year."


def _notes(entries: pd.DataFrame, *, any_shipped: bool) -> list[str]:
    valued, causes = entries["yearly_value"].notna(), left_out(entries["unvalued"], UNVALUED)
    unshrunk = (valued & entries["realistic_lift"].isna()).sum()
    notes = {
        "Nothing is recorded as shipped yet, so these are the winners.": not any_shipped,
        ASSUMPTION: valued.any(),
        f"For {unshrunk:,} with no lift to expect, the measured lift stands in, and is likely too high.": unshrunk,
        f"{'Left out' if valued.any() else 'No value'}: {causes}.": causes,
    }
    return [note for note, applies in notes.items() if applies]


def _figures(total: pd.Series, currency: str | None) -> None:
    tiles = {
        "Claimed": (money(total["yearly_claimed"], currency), "A year of the lifts as they were measured."),
        "Realistic": (money(total["yearly_value"], currency), TERMS["yearly_value"]),
        "Likely range": (
            money_range(total["yearly_lower"], total["yearly_upper"], currency),
            "Of the realistic total, from the experiments' noise alone.",
        ),
    }
    for place, (label, (value, tip)) in zip(st.columns([3, 3, 5]), tiles.items(), strict=True):
        place.metric(label, escape_markdown(value), help=tip, border=True)


def _totals(entries: pd.DataFrame, by: str, currency: str | None) -> pd.DataFrame:
    totals = ledger_totals(entries, by)
    if by == "owner":
        totals = totals.sort_values(["yearly_value", "entries"], ascending=False)
    table = {by.title(): _labels(totals.index.to_series()), "Tests": totals["entries"].map(wording.count)}
    return pd.DataFrame(table | _amounts(totals, currency))


def _entries(entries: pd.DataFrame, currency: str | None) -> pd.DataFrame:
    rows = shown(entries)
    table = {"Experiment": rows["experiment"], "Variant": rows["variant"], "Owner": rows["owner"].fillna("")}
    table |= {"Quarter": _labels(rows["quarter"]), "Metric": rows["metric"].fillna("")}
    table["Lift"] = pd.Series(effects(rows.dropna(subset="model")), rows["model"].dropna().index, str)
    if rows["realistic_lift"].notna().any():
        table["Expect"] = rows["realistic_lift"].map(wording.lift)
    table |= _amounts(rows, currency)
    if "Realistic" in table:
        table["Realistic"] = rows["unvalued"].map(UNVALUED).fillna(table["Realistic"])
    return pd.DataFrame(table)


def _amounts(rows: pd.DataFrame, currency: str | None) -> dict[str, pd.Series]:
    columns = {"Claimed": rows["yearly_claimed"], "Realistic": rows["yearly_value"]}
    return {
        name: column.map(lambda amount: money(amount, currency)) for name, column in columns.items() if column.count()
    }


def _labels(keys: pd.Series) -> pd.Series:
    return (
        (keys.dt.strftime("%Y Q%q") if isinstance(keys.dtype, pd.PeriodDtype) else keys)
        .astype("str")
        .fillna("Not given")
    )
