"""One experiment, for its own screen and the Playground: the verdict, then the picture, then the numbers."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import Results, wording
from core.domain.metric import Goal
from core.present import tables
from core.present.charts import experiment as charts
from core.present.counting import about_days, counted_as, history_note
from core.present.labels import TERMS, VERDICTS, call
from core.present.overview import check_title, facts, key_figures
from core.present.reasons import why
from core.present.reports.text import assumptions
from core.workspace.board import Board
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.widgets import controls
from pages.widgets.charts import show_chart
from pages.widgets.experiment_definitions import experiment_definitions
from pages.widgets.experiment_plan import experiment_plan, purpose, standing, yearly_value
from pages.widgets.health import ConfirmSplit, blocking_checks, health_tab
from pages.widgets.questions import experiment_questions
from pages.widgets.tables import show_table
from pages.widgets.verdicts import LOOKS

MOST_SEGMENTS_NAMED = 6
HISTORY = "It also corrects for a variant that drew better customers by luck. Observed, below, stays as counted."


def experiment_view(one: Results, confirm_split: ConfirmSplit, board: Board | None = None) -> None:
    """Show an experiment.

    Args:
        one: The results of that experiment alone.
        confirm_split: Called with them when the visitor says that an uneven split was planned.
        board: The one that it is on. Without it, as for typed counts, nothing about it can be defined or changed.
    """
    experiment = next(one.experiments.itertuples())
    in_verdict = _verdict(one, experiment)
    with st.container():
        if board:
            experiment_questions(board, one, in_verdict)
        blocking_checks(one, confirm_split)

    metric = _choices(one, experiment) if board else experiment.metric
    with st.container():
        for note in history_note(one, metric):
            st.markdown(f":small[:blue[:material/history:] {escape_markdown(note)}]", help=HISTORY)
    left, right = st.columns([5, 3])
    with left, st.card("Where each variant's true value lies", height="stretch"):
        _posteriors(one, metric)
    with right, st.card("Chance of being best", help=TERMS["p_best"], height="stretch"):
        if chances := charts.chances(one, metric):
            show_chart(chances)
            _key_figures(one, experiment, metric)
        else:
            st.caption("Not known yet.")
    show_table(tables.variants(one, metric), "Each variant's figures")

    views = {"Health": lambda: health_tab(one, confirm_split)}
    if one.variants["metric"].nunique() > 1:
        views["All metrics"] = lambda: _scorecard(one)
    if one.has_history(metric):
        views["Over time"] = lambda: _over_time(one, metric)
    if one.has_segments(metric):
        views["Segments"] = lambda: _segments(one, metric)
    if board:
        views["Plan"] = lambda: experiment_plan(one)
        views["Definitions"] = lambda: experiment_definitions(one)
    controls.tabs("tab", views)


def _verdict(one: Results, experiment: Any) -> DeltaGenerator:
    """Returns a place below its reason."""
    decision = escape_markdown(call(experiment.verdict, experiment.winner, experiment.control))
    notes = [check_title(code) for code in one.checks.loc[~one.checks["blocks"], "code"]]
    if one.problems["file"].notna().any():
        notes.append("Some data left out")
    with st.container(border=True, gap="xsmall", key="verdict-card"):
        st.header(LOOKS[experiment.verdict].coloured(decision), anchor=False, help=VERDICTS[experiment.verdict].meaning)
        st.markdown(escape_markdown(why(experiment)))
        place = st.empty()
        st.caption(escape_markdown(" · ".join([*facts(one), *assumptions(experiment)])))
        purpose(experiment)
        standing(experiment)
        yearly_value(one)
        if notes:
            badges = " ".join(f":orange-badge[:material/info: {note}]" for note in notes)
            st.markdown(f"{badges} :small[See Health, below.]")
    return place


def _choices(one: Results, experiment: Any) -> str:
    """Returns the metric to show, and offers to let it decide or to turn its direction round."""
    name, deciding = experiment.experiment, experiment.metric
    metrics = one.variants.drop_duplicates("metric").set_index("metric")
    labels = {metric: f"{metric} ({metrics.loc[metric, 'role']})" for metric in [deciding, *metrics.index]}
    metric = deciding
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(labels) > 1:
            look: dict[str, Any] = {"width": 320, "label_visibility": "collapsed", "icon": ":material/straighten:"}
            metric = controls.select("Metric", "metric", labels, deciding, **look)
        if counted := counted_as(one, one.variants[one.variants["metric"] == metric][:1]).iloc[0]:
            st.badge(escape_markdown(counted), color="gray", icon=":material/function:")
        if metric != deciding:
            st.button("Let this metric decide", on_click=_let_decide, args=[name, metric])
        st.toggle(
            "Lower is better",
            help="A what-if for this experiment. To keep it, use Definitions below, or the Metrics screen.",
            **controls.controlled(
                "goal",
                bool(metrics.loc[metric, "goal"] == Goal.LOWER),
                lambda lower: _set_goal(name, metric, Goal.LOWER if lower else Goal.HIGHER),
                choices=(name, metric),
            ),
        )
    return metric


def _let_decide(experiment: str, metric: str) -> None:
    session.change_settings(primary_of={**session.settings().primary_of, experiment: metric})


def _set_goal(experiment: str, metric: str, goal: Goal) -> None:
    goals = session.settings().goal_of
    session.change_settings(goal_of={**goals, experiment: {**goals.get(experiment, {}), metric: goal}})


def _posteriors(one: Results, metric: str) -> None:
    curves = charts.posterior_curves(one, metric)
    if not curves:
        st.caption("There is nothing to draw until the variants have traffic, and a mean has its spread.")
        return
    show_chart(curves)
    width = wording.percent(one.settings.interval)
    st.caption(f"Less overlap means a surer difference. Bars are {width} ranges. Click the legend to highlight.")
    if one.variants["metric"].eq(metric).sum() > charts.MOST_DRAWN:
        st.caption(f"Charts show control and the {charts.MOST_DRAWN - 1} likeliest variants. The table has all.")


def _key_figures(one: Results, experiment: Any, metric: str) -> None:
    """The lift and the risk, unless showing them this large would contradict the verdict."""
    figures = key_figures(one, metric)
    if figures is None:
        st.caption("There is too little data for a lift to mean much.")
        return
    with st.container(gap=None):
        st.metric(escape_markdown(figures.label), escape_markdown(figures.effect), help=TERMS["lift"])
        st.caption(f"Likely {escape_markdown(figures.likely)}")
        if figures.expect:
            text = f"Expect about **{figures.expect}** :small[({figures.expect_range})]"
            st.markdown(text, help=TERMS["realistic_lift"])
    if experiment.guardrail:
        guardrail = escape_markdown(wording.clipped(experiment.guardrail))
        st.markdown(f":red[:material/block: It is likely to hurt **{guardrail}**.]")
    elif figures.risk:
        st.metric(escape_markdown(figures.risk_label), escape_markdown(figures.risk), help=TERMS["risk"])


def _scorecard(one: Results) -> None:
    st.caption(
        "Control's value, and each variant's lift over it. The primary metric decides, and a guardrail can veto."
    )
    show_table(tables.scorecard(one), "Every metric against every variant")


def _over_time(one: Results, metric: str) -> None:
    st.caption(about_days(one))
    with st.grid(3, min_column_width=320):
        for title, figure in charts.over_time(one, one.history(metric), metric).items():
            with st.card(title):
                show_chart(figure)


def _segments(one: Results, metric: str) -> None:
    segments = one.segments(metric)
    standing_out = segments.loc[segments["stands_out"], "segment"].unique()
    if len(standing_out):
        names = escape_markdown(wording.listed(standing_out, MOST_SEGMENTS_NAMED))
        st.markdown(f"**The lift really differs by segment.** Standing out (★): {names}.")
    else:
        st.markdown(
            "**No segment stands out.** The gaps below are what chance alone would give, so go by the overall result."
        )
    if figure := charts.by_segment(one, segments, metric):
        show_chart(figure)
    else:
        st.caption("No segment has enough data for a lift yet.")
