"""Portfolio: what needs me today?"""

from typing import Any

import pandas as pd
import streamlit as st

from core import wording
from core.domain.verdict import Verdict
from core.present import tables
from core.present.charts import portfolio as charts
from core.present.labels import LABELS, VERDICTS
from core.present.money import money_note
from core.workspace import portfolio
from core.workspace.board import Board
from pages.shell import address, session
from pages.shell.navigation import enter
from pages.widgets import controls, news, record
from pages.widgets.charts import show_chart
from pages.widgets.data.uploader import upload_button
from pages.widgets.heading import heading
from pages.widgets.questions import portfolio_questions
from pages.widgets.settings_form import settings_button
from pages.widgets.share import share_button
from pages.widgets.tables import experiment_table, one_page
from pages.widgets.uploaded import uploaded
from pages.widgets.verdicts import LOOKS


def verdict_filter(board: Board) -> str | None:
    """A verdict that no experiment has is offered only while it is the one chosen."""
    names: dict[str, str] = {code: f"{LOOKS[code].coloured()} {LABELS[code]}" for code in VERDICTS}
    labels = {
        code: f"{names.get(code, ':material/gavel: Decided')} **{count:,}**"
        for code, count in portfolio.tally(board).items()
        if count or code == address.text("verdict")
    }
    look: dict[str, Any] = {"size": "large", "wrap": True, "label_visibility": "collapsed"}
    return controls.pills("Verdict", "verdict", labels, clears=["page"], **look)


def other_filters(board: Board, found: portfolio.Search) -> dict[str, Any]:
    common: dict[str, Any] = {"clears": ["page"], "label_visibility": "collapsed"}
    chosen = {}
    with st.container(horizontal=True):
        controls.search("Search", "search", clears=["page"], placeholder="Search experiments, notes and decisions")
        if found.periods:
            periods = {"": "Any time"} | found.periods
            controls.select("When", "when", periods, "", width=170, icon=":material/event:", **common)
        if board.owners:
            owners = {"": "Any owner"} | controls.as_labels(board.owners)
            chosen["owner"] = controls.select("Owner", "owner", owners, "", width=170, **common)
        orders = controls.as_labels(list(tables.ORDERS))
        chosen["order"] = controls.select(
            "Sort", "sort", orders, portfolio.USUAL_ORDER, width=190, icon=":material/sort:", **common
        )
    return chosen


def clear_filters() -> None:
    address.change(verdict=None, search=None, when=None, owner=None, sort=None, page=None)


def sort_by(heading: str) -> None:
    if order := tables.ORDER_OF.get(heading):
        address.change(sort=order, page=None)


def lifts_chart(page: pd.DataFrame, listed: int) -> None:
    figure, plotted = charts.lifts(page), charts.plotted(page)
    if not figure:
        return
    sentences = [f"The first {len(plotted)} above."] if len(plotted) < listed else []
    sentences.append("A bar that crosses zero could still go either way.")
    if plotted["realistic_lift"].notna().any():
        sentences.append("A diamond is the lift to expect.")
    with st.card("Lift of each experiment's best variant"):
        st.caption(" ".join([*sentences, "Click a mark to open it."]))
        picked = show_chart(figure, key="lifts", on_select="rerun", selection_mode="picked")["selection"]["picked"]
    if picked:
        address.open_experiment(plotted["experiment"].iloc[picked[0]["row"]])


enter()
visit, board = session.visit(), session.board()
actions = heading("Portfolio", board)
uploaded(visit)
st.subheader(tables.headline(board.undecided), anchor=False)
with st.container():
    news.left_out(board)
    news.what_changed(visit)
with st.container():
    portfolio_questions(board)

verdict = verdict_filter(board)
found = portfolio.Search(visit, board, address.text("search"), address.text("when"))
filters = other_filters(board, found)
shown = portfolio.select(found, verdict=verdict, **filters)
with actions:
    upload_button(primary=board.is_sample)
    if len(shown):
        share_button(lambda: board.results.only(*shown["experiment"]), wording.plural(len(shown), "experiment"))
    settings_button()

with st.container():
    record.about_the_search(found)
if shown.empty:
    all_decided = board.undecided.empty and not (verdict or found.typed or found.period)
    st.info("Every experiment has been decided." if all_decided else "No experiment matches these filters.")
    st.button("Clear the filters", on_click=clear_filters)
    st.stop()
with st.container():
    meaning = VERDICTS[Verdict(verdict)].meaning if verdict in VERDICTS else ""
    notes = [meaning, "Lift is that of the best variant other than control.", *money_note(shown)]
    st.caption(" ".join([*notes, "Click a row to see why."]))
    if verdict == Verdict.CHECK_DATA:
        news.splits_to_confirm(board, shown)

listing = st.container()
page = one_page(shown, "page")
with listing:
    experiment_table(
        record.with_record(tables.portfolio(page, board.results.settings.currency), page, found),
        f"portfolio by {filters['order']}",  # a new key lets go of the heading that was clicked
        "Experiments, with each one's verdict and lift",
        on_sort=sort_by,
        height="content" if len(page) <= 12 else 460,
    )
lifts_chart(page, len(shown))
