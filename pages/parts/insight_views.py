"""The tabs of the Insights screen."""

import pandas as pd
import streamlit as st

from core import programme, true_lifts, waiting_costs, wording
from core.analysis.portfolio.insights import fitted_metric
from core.present import tables
from core.present.charts.bars import bars
from core.present.charts.experiment import posterior_curves
from core.present.charts.figure import BLUE, GREY, VERDICT_COLOURS
from core.present.charts.lines import lines
from core.present.labels import LABELS, TERMS
from core.wording import EMPTY, lift, plural
from pages.parts.address import publish, recall_list
from pages.parts.frame import LOOKS, experiment_table, show, show_table
from pages.parts.state import Board
from pages.parts.text import inert

MOST_COMPARED = 9


def overview(board: Board) -> None:
    results = board.results
    whole = programme(results).iloc[0]
    running = f" {whole['open']:,.0f} of them are still undecided." * bool(whole["open"])
    st.subheader(
        f"{whole['winners']:,.0f} of {plural(whole['usable'], 'healthy experiment')} have a winner.{running}",
        anchor=False,
    )
    false = whole["false_winners"]
    figures = {
        "Win rate": (_share(whole["win_rate"]), "Winners, out of the healthy experiments with enough data."),
        "Measured gain": (
            lift(whole["claimed"]),
            "The average lift that the winners showed, in the good direction.",
        ),
        "Gain to expect": (lift(whole["realistic"]), TERMS["realistic_lift"]),
        "Likely false winners": (
            EMPTY if pd.isna(false) else "Under 1" if false < 0.95 else f"About {false:,.0f}",
            "How many of today's Ship calls are likely to be no better than control.",
        ),
    }
    with st.grid(4, min_column_width=160):
        for label, (value, tip) in figures.items():
            st.metric(label, inert(value), help=tip, border=True)

    if results.spreads:
        _spread(board)
    else:
        st.info(
            f"The gain to expect, false winners and the spread of true lifts need {results.settings.min_portfolio:.0f} "
            f"healthy experiments with enough data. You have {whole['usable']:,.0f}.",
            icon=":material/info:",
        )
    with st.grid(2, min_column_width=420):
        if len(owners := programme(results, "owner")):
            with st.card("By owner", height="stretch"):
                show_table(_record(owners.sort_values("winners", ascending=False), "Owner"), "Results by owner")
        if len(months := programme(results, "month")) > 1:
            with st.card("By month of last data", height="stretch"):
                _by_month(months)


def _share(value: float) -> str:
    return EMPTY if pd.isna(value) else f"{value:.0%}"


def _record(groups: pd.DataFrame, label: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            label: groups.index.astype("str"),
            "Tests": groups["usable"].map(wording.count),
            "Winners": groups["winners"].map(wording.count),
            "Win rate": groups["win_rate"].map(_share),
            "Measured": groups["claimed"].map(lift),
            "Expect": groups["realistic"].map(lift),
        }
    )


def _by_month(months: pd.DataFrame) -> None:
    names = {"claimed": "Measured gain", "realistic": "Gain to expect"}
    points = months.assign(x=months.index.to_timestamp()).melt("x", list(names), "name", "y").dropna()
    if points["x"].nunique() > 1:
        points = points.assign(name=points["name"].map(names), text=points["y"].map(lift))
        show(
            lines(
                points,
                dict(zip(names.values(), (GREY, BLUE), strict=True)),
                "Month",
                "Gain",
                y_format="+%",
                rule=0,
                height=170,
            )
        )
    show_table(_record(months.set_axis(months.index.strftime("%b %Y")), "Month"), "Results by month")


def _spread(board: Board) -> None:
    bands, metric = true_lifts(board.results), fitted_metric(board.results)
    small, large = map(wording.percent, bands["upper"][:2])
    labels = [f"Under {small}", f"{small} to {large}", f"Over {large}"]
    with st.card("How large lifts really are", help="Noise makes measured lifts look larger than the true ones."):
        where = inert(wording.quoted(metric)) if metric else "each primary metric"
        st.caption(f"Share of variants by the size of their lift, up or down, on {where}.")
        with st.grid(2, min_column_width=300, gap="large"):
            for column, title in {"measured": "As measured", "true": "With the noise taken out"}.items():
                with st.container(gap="xsmall"):
                    st.markdown(f"**{title}**")
                    shades = [GREY if column == "measured" else BLUE] * len(labels)
                    show(bars(labels, bands[column], bands[column].map(_share), title, colours=shades, full=1))


def waiting(board: Board) -> None:
    queue = waiting_costs(board.results)
    queue = queue[~queue["experiment"].isin(board.decisions()["experiment"])]
    if queue.empty:
        st.info(
            "No conversion experiment is running with enough healthy data to cost anything.", icon=":material/info:"
        )
        return
    dated = queue["daily_cost"].notna().any()
    column, unit = ("daily_cost", "a day") if dated else ("cost_per_1000", "for every 1,000 visitors")
    top = queue.dropna(subset=column).head(10)
    st.subheader(
        f"{inert(wording.quoted(top['experiment'].iloc[0]))} costs most to leave running: "
        f"about {wording.count(top[column].iloc[0])} conversions {unit}.",
        anchor=False,
    )
    st.caption(
        "A running experiment shows worse variants to some visitors. Act on the decided ones first. "
        + ("Costs are at the last week's traffic." if dated else "With dated rows, this becomes a cost for each day.")
    )
    with st.grid(2, min_column_width=460):
        shown = queue.head(100)
        table = pd.DataFrame({"Experiment": shown["experiment"], "Verdict": shown["verdict"].map(LABELS)})
        costs = {"Lost a day": "daily_cost"} if dated else {}
        table = table.assign(
            **{name: shown[cost].map(wording.count) for name, cost in (costs | {"Per 1,000": "cost_per_1000"}).items()}
        )
        experiment_table(
            table,
            shown["experiment"],
            "waiting",
            "Experiments by the cost of waiting",
            height=400 if len(table) > 11 else "content",
        )
        with st.card(f"Conversions lost {unit}", height="stretch"):
            colours = top["verdict"].map(VERDICT_COLOURS)
            show(
                bars(
                    top["experiment"], top[column], top[column].map(wording.count), "Conversions lost", colours=colours
                )
            )


def comparison(board: Board) -> None:
    asked = recall_list("compare")
    if asked is not None or "compare" not in st.session_state:
        st.session_state["compare"] = asked or board.names[:3]
    known = set(board.names)
    st.session_state["compare"] = [
        name for name in st.session_state["compare"] if isinstance(name, str) and name in known
    ][:MOST_COMPARED]
    names = st.multiselect(
        "Experiments to compare",
        board.names,
        key="compare",
        max_selections=MOST_COMPARED,
        persist_state="session",
        filter_mode="contains",
    )
    publish(compare=names)
    with st.grid(3, min_column_width=330):
        for name in names:
            one = board.results.only(name)
            it, row = one.experiments.iloc[0], tables.portfolio(one.experiments).iloc[0]
            with st.card(inert(wording.clipped(name)), height="stretch"):
                colour, icon = LOOKS[it["verdict"]]
                change = inert(f"{row['Lift']} ({row['Likely range']})".replace(f" ({EMPTY})", ""))
                st.markdown(f":{colour}-badge[:material/{icon}: {row['Verdict']}] {change}")
                show(posterior_curves(one, it["metric"], height=130, strips=False))


def history(board: Board) -> None:
    made = board.decisions().sort_values("at", ascending=False)
    if made.empty:
        st.info(
            "No decision has been recorded. With saved data, open an experiment and choose **Record a decision**: "
            "it then leaves the Portfolio's queue and is listed here.",
            icon=":material/gavel:",
        )
        return
    shipped = made["decision"] == "shipped"
    st.subheader(f"{shipped.sum():,} shipped and {(~shipped).sum():,} stopped.", anchor=False)
    primary = board.results.variants.query("role == 'primary'")
    made = made.merge(primary[["experiment", "variant", "lift", "realistic_lift"]], "left", ["experiment", "variant"])
    table = pd.DataFrame(
        {
            "Experiment": made["experiment"],
            "Decision": ("Shipped " + made["variant"].astype("str")).where(made["decision"] == "shipped", "Stopped"),
            "On": made["at"].map(wording.day),
            "Lift": made["lift"].map(lift),
            "Expect": made["realistic_lift"].map(lift),
            "By": made["by"],
            "Note": made["note"],
        }
    )
    experiment_table(table, made["experiment"], "decided", "Recorded decisions, newest first")
