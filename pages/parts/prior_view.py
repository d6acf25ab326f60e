"""Learn a prior from past results, see the fit, and apply it."""

import numpy as np
import pandas as pd
import streamlit as st

from core import learn_prior, past_controls, wording
from core.models import MODELS
from core.models.counted import Learnable
from core.present.charts.learning import prior_fit, shrinkage
from core.reading.past import read_numbers
from pages.parts.frame import show
from pages.parts.state import Board, change_settings, settings
from pages.parts.text import inert

SOURCES = ["This portfolio's controls", "Another table"]
LEARNABLE = {name: model for name, model in MODELS.items() if isinstance(model, Learnable)}


def prior_view(board: Board) -> None:
    st.caption("A prior tells each new experiment what is typical, so that a lucky first day counts for less.")
    controls = past_controls(board.results)
    if st.segmented_control("Learn from", SOURCES, default=SOURCES[0], required=True) == SOURCES[0]:
        if controls.empty:
            st.info("This needs conversion or event rates, and the portfolio has none.", icon=":material/info:")
            return
        sizes = controls.value_counts(["metric", "model"])
        metric, model = st.selectbox(
            "Metric", sizes.index, format_func=lambda key: f"{key[0]} ({sizes[key]:,})", width=320
        )
        past, least, targets = controls[controls["metric"].eq(metric) & controls["model"].eq(model)], 0.0, [metric]
    elif chosen := _own_table():
        past, model, least = chosen
        targets = board.results.variants.loc[board.results.variants["model"] == model, "metric"].unique().tolist()
    else:
        return
    try:
        learned = learn_prior(past[past["trials"] > least], model)
    except ValueError as error:
        st.info(f"{inert(error)} There are {(past['trials'] > least).sum():,} here.", icon=":material/info:")
        return

    prior, ends = learned.setting, learned.posterior.interval(0.9)
    typical, low, high = (LEARNABLE[model].format(value) for value in (prior.typical, *ends))
    st.subheader(f"A typical rate is {typical}, and nine in ten lie between {low} and {high}.", anchor=False)
    family, (first, second) = type(learned.posterior).__name__, map(wording.number, learned.posterior.parameters)
    weakened = ", less than the fit, which is so narrow that it would hide real lifts" * (
        prior.strength < learned.strength
    )
    st.caption(
        f"{family}({first}, {second}), fitted to {len(learned.past):,} past results. As a prior it counts for "
        f"{wording.count(prior.strength)} {LEARNABLE[model].strength_noun}{weakened}."
    )
    if targets:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            target = targets[0] if len(targets) == 1 else st.selectbox("Apply it to", targets, width=260)
            applied = settings().priors.get(target) == prior
            st.button(
                f"{'In use' if applied else 'Use this prior'} for {inert(wording.quoted(target))}",
                type="primary",
                icon=":material/check:",
                disabled=applied,
                on_click=change_settings,
                kwargs={"priors": {**settings().priors, target: prior}},
            )
    with st.grid(2, min_column_width=340):
        with st.card(
            "The prior over the past rates", caption="Past rates are a little wider, since they include noise."
        ):
            show(prior_fit(learned))
        with st.card(
            "Raw against shrunken", caption="Large samples stay on the diagonal. Small ones move towards typical."
        ):
            show(shrinkage(learned, learned.shrink(past)))


def _own_table() -> tuple[pd.DataFrame, str, float] | None:
    """A table's past results, their model, and the size that a result must exceed to be fitted."""
    file = st.file_uploader(
        "A table with one past result a row. It is used here only, and is not saved.", max_upload_size=20
    )
    if file is None:
        return None
    try:
        table = read_numbers((file.name, file.getvalue()))
    except ValueError as error:
        st.error(inert(error))
        return None
    by_size = table.replace(np.inf, np.nan).sum().sort_values(ascending=False).index
    with st.container(horizontal=True):
        model = st.selectbox("It holds", LEARNABLE, format_func=lambda name: LEARNABLE[name].past_title)
        successes = st.selectbox("Successes or events", by_size, 1)
        trials = st.selectbox("Trials or exposure", by_size)
        least = st.number_input("Fit only to more trials than", 0, help="Small samples are often not typical.")
    past = pd.DataFrame({"name": table.index.astype("str"), "successes": table[successes], "trials": table[trials]})
    usable = np.isfinite(past["successes"] + past["trials"]) & (past["successes"] >= 0) & (past["trials"] >= 0)
    usable &= (past["successes"] <= past["trials"]) | (not LEARNABLE[model].is_proportion)
    if not usable.all():
        st.warning(f"{wording.plural((~usable).sum(), 'row')} left out: a count is blank or impossible.")
    return past[usable], model, least
