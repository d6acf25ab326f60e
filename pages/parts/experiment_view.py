"""One experiment, for its own screen and the Playground: the verdict, then the picture, then the numbers."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core import Results, wording
from core.present import tables
from core.present.charts import experiment as charts
from core.present.charts.evidence import evidence
from core.present.labels import TERMS, VERDICTS, call, time_left
from core.present.overview import check_title, facts, key_figures
from core.present.reasons import why
from core.present.reports.text import assumptions
from core.wording import quoted
from pages.parts.address import publish, recall
from pages.parts.frame import LOOKS, lazy_tabs, show, show_table
from pages.parts.state import change_settings, settings
from pages.parts.text import inert

Confirm = Callable[[Results], None]


def experiment_view(one: Results, confirm_split: Confirm, *, with_choices: bool = True) -> None:
    it = next(one.experiments.itertuples())
    _verdict(it, one)
    with st.container():
        for check in one.checks[one.checks["blocks"]].itertuples():
            _check(one, check, confirm_split)

    metric = _choices(one, it) if with_choices else it.metric
    picture, figures = st.columns([5, 3])
    with picture, st.card("Where each variant's true value lies", height="stretch"):
        if curves := charts.posterior_curves(one, metric):
            show(curves)
            width = wording.percent(one.settings.interval)
            st.caption(
                f"Less overlap means a surer difference. Bars are {width} ranges. Click the legend to highlight."
            )
            if len(charts.of_metric(one.variants, metric)) > charts.MOST_DRAWN:
                st.caption(
                    f"Charts show control and the {charts.MOST_DRAWN - 1} likeliest variants. The table has all."
                )
        else:
            st.caption("There is nothing to draw until the variants have traffic, and a mean has its spread.")
    with figures, st.card("Chance of being best", help=TERMS["p_best"], height="stretch"):
        if chances := charts.chances(one, metric):
            show(chances)
            _figures(one, it, metric)
        else:
            st.caption("Not known yet.")
    show_table(tables.variants(one, metric), "Each variant's figures")
    _further(one, metric, confirm_split)


def _verdict(it: Any, one: Results) -> None:
    colour, icon = LOOKS[it.verdict]
    decision = call(it.verdict, it.winner, it.control)
    with st.container(border=True, gap="xsmall"):
        st.header(f":{colour}[:material/{icon}: {inert(decision)}]", anchor=False, help=VERDICTS[it.verdict][1])
        st.markdown(inert(why(it)))
        st.caption(inert(" · ".join([*facts(one), *assumptions(it)])))
        notes = [check_title(code) for code in one.checks.loc[~one.checks["blocks"], "code"]]
        notes += ["Some data left out"] * bool(one.problems["file"].notna().any())
        if left := time_left(it.days_left_low, it.days_left_high):
            st.markdown(f":material/event: **{left}** at the current traffic.", help=TERMS["time_left"])
        if notes:
            st.markdown(
                " ".join(f":orange-badge[:material/info: {note}]" for note in notes) + " :small[See Health, below.]"
            )


def _choices(one: Results, it: Any) -> str:
    """The metric to show, whether it decides, and which way is better."""
    about = one.variants.drop_duplicates("metric").set_index("metric")
    metrics, metric = list(dict.fromkeys([it.metric, *about.index])), it.metric
    recall("metric", metrics)
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(metrics) > 1:
            metric = st.selectbox(
                "Metric",
                metrics,
                format_func=lambda name: f"{name} ({about.loc[name, 'role']})",
                key="metric",
                width=320,
                label_visibility="collapsed",
                icon=":material/straighten:",
            )
        if metric != it.metric:
            primary_of = {**settings().primary_of, it.experiment: metric}
            st.button("Let this metric decide", on_click=change_settings, kwargs={"primary_of": primary_of})
        lower, goals = about.loc[metric, "goal"] == "lower", settings().goal_of
        flipped = {**goals, it.experiment: {**goals.get(it.experiment, {}), metric: "higher" if lower else "lower"}}
        st.toggle(
            "Lower is better",
            lower,
            f"lower {lower} {it.experiment} {metric}",
            help="For this experiment. The Data screen sets it for a whole file.",
            on_change=change_settings,
            kwargs={"goal_of": flipped},
        )
    publish(metric=metric if metric != it.metric else None)
    return metric


def _figures(one: Results, it: Any, metric: str) -> None:
    """The lift and the risk, unless showing them this large would contradict the verdict."""
    if (figures := key_figures(one, metric)) is None:
        st.caption("There is too little data for a lift to mean much.")
        return
    with st.container(gap=None):
        st.metric(inert(figures.label), inert(figures.effect), help=TERMS["lift"])
        st.caption(f"Likely {inert(figures.likely)}")
        if figures.expect:
            text = f"Expect about **{figures.expect}** :small[({figures.expect_range})]"
            st.markdown(text, help=TERMS["realistic_lift"])
    if it.guardrail:
        st.markdown(f":red[:material/block: It is likely to hurt **{inert(wording.clipped(it.guardrail))}**.]")
    elif figures.risk:
        st.metric(inert(figures.risk_label), inert(figures.risk), help=TERMS["risk"])


def _further(one: Results, metric: str, confirm_split: Confirm) -> None:
    views: dict[str, tuple[bool, Callable[[], None]]] = {
        "Health": (True, lambda: _health(one, confirm_split)),
        "All metrics": (one.variants["metric"].nunique() > 1, lambda: _scorecard(one)),
        "Over time": (one.has_history(metric), lambda: _over_time(one, metric)),
        "Segments": (one.has_segments(metric), lambda: _segments(one, metric)),
    }
    lazy_tabs("tab", {name: view for name, (present, view) in views.items() if present})


def _health(one: Results, confirm_split: Confirm) -> None:
    if one.checks.empty:
        st.markdown(":green[:material/check_circle:] No check found anything wrong with this data.")
    elif one.checks["blocks"].all():
        st.markdown("Nothing else was found, besides what is shown at the top.")
    for check in one.checks[~one.checks["blocks"]].itertuples():
        _check(one, check, confirm_split)
    if len(one.problems):
        st.markdown("**Left out of this experiment's data**")
        show_table(tables.problems(one.problems), "Problems in this experiment's data")


def _check(one: Results, check: Any, confirm_split: Confirm) -> None:
    with st.card(check_title(check.code), icon=":material/warning:" if check.blocks else ":material/info:"):
        words, picture = st.columns(2, gap="large")
        if not check.blocks:
            words.markdown(inert(check.message))
        words.markdown(f"**What to do:** {check.fix}")
        if check.code == "srm" and one.splits["suggested"].notna().all():
            words.button(
                f"Confirm {wording.plan(one.splits['suggested'])} as planned",
                on_click=confirm_split,
                args=[one],
                type="primary",
            )
        caption, figure = evidence(one, check.code, check.Index)
        with picture:
            st.caption(caption)
            show(figure)


def _scorecard(one: Results) -> None:
    st.caption(
        "Control's value, and each variant's lift over it. The primary metric decides, and a guardrail can veto."
    )
    show_table(tables.scorecard(one), "Every metric against every variant")


def _over_time(one: Results, metric: str) -> None:
    st.caption("How the figures stood at the end of each day, counting all the days up to it.")
    with st.grid(3, min_column_width=320):
        for title, figure in charts.over_time(one, one.history(metric), metric).items():
            with st.card(title):
                show(figure)


def _segments(one: Results, metric: str) -> None:
    parts = one.segments(metric)
    if len(special := parts.loc[parts["stands_out"], "segment"].unique()):
        st.markdown(
            f"**The lift really differs by segment.** Standing out (★): {inert(', '.join(map(quoted, special[:6])))}."
        )
    else:
        st.markdown(
            "**No segment stands out.** The gaps below are what chance alone would give, so go by the overall result."
        )
    if not show(charts.by_segment(one, parts, metric)):
        st.caption("No segment has enough data for a lift yet.")
