"""Learn a prior from past results, see the fit, and apply it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from core import Prior, learn_prior, past_controls, wording
from core.analysis.portfolio.learned_prior import LearnedPrior
from core.models import MODELS
from core.models.counted import Learnable
from core.present.charts.learning import prior_fit, shrinkage
from core.reading.past import read_numbers
from core.workspace.board import Board
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.widgets import controls
from pages.widgets.charts import show_chart

SOURCES = {"portfolio": "This portfolio's controls", "table": "Another table"}
LEARNABLE = {name: model for name, model in MODELS.items() if isinstance(model, Learnable)}


class Past(NamedTuple):
    results: pd.DataFrame  # each one's name, successes and trials
    model: str
    metrics: list[str]  # those to which its prior could apply
    min_trials: float = 0  # only larger results are fitted


def priors(board: Board) -> None:
    st.caption("A prior tells each new experiment what is typical, so that a lucky first day counts for less.")
    source = controls.switch("Learn from", "learn_from", SOURCES)
    past = _own_table(board) if source == "table" else _controls(board)
    if past is None:
        return
    fitted = past.results[past.results["trials"] > past.min_trials]
    try:
        learned = learn_prior(fitted, past.model)
    except ValueError as error:
        st.info(f"{escape_markdown(error)} There are {len(fitted):,} here.", icon=":material/info:")
        return

    _describe(learned, LEARNABLE[past.model])
    if past.metrics:
        _offer(learned.setting, past.metrics)
    with st.grid(2, min_column_width=340):
        with st.card(
            "The prior over the past rates", caption="Past rates are a little wider, since they include noise."
        ):
            show_chart(prior_fit(learned))
        with st.card(
            "Raw against shrunken", caption="Large samples stay on the diagonal. Small ones move towards typical."
        ):
            show_chart(shrinkage(learned, learned.shrink(past.results)))


def _controls(board: Board) -> Past | None:
    """The portfolio's control variants, for the metric that is chosen."""
    results = past_controls(board.results)
    if results.empty:
        st.info("This needs conversion or event rates, and the portfolio has none.", icon=":material/info:")
        return None
    sizes = results.value_counts(["metric", "model"])
    groups = {f"{model}:{metric}": (metric, model) for metric, model in sizes.index}
    labels = {code: f"{metric} ({sizes[metric, model]:,})" for code, (metric, model) in groups.items()}
    metric, model = groups[controls.select("Metric", "learn_for", labels, next(iter(labels)), width=320)]
    return Past(results[results["metric"].eq(metric) & results["model"].eq(model)], model, [metric])


def _own_table(board: Board) -> Past | None:
    label = "A table with one past result a row. It is used here only, and is not saved."
    file = st.file_uploader(label, max_upload_size=20)
    if file is None:
        return None
    try:
        table = read_numbers((file.name, file.getvalue()))
    except ValueError as error:
        st.error(escape_markdown(error))
        return None
    by_size = table.replace(np.inf, np.nan).sum().sort_values(ascending=False).index
    with st.container(horizontal=True):
        model = st.selectbox("It holds", LEARNABLE, format_func=lambda name: LEARNABLE[name].past_title)
        successes = table[st.selectbox("Successes or events", by_size, 1)]
        trials = table[st.selectbox("Trials or exposure", by_size)]
        min_trials = st.number_input("Fit only to more trials than", 0, help="Small samples are often not typical.")
    usable = np.isfinite(successes + trials) & (successes >= 0) & (trials >= 0)
    if LEARNABLE[model].is_proportion:
        usable &= successes <= trials
    if not usable.all():
        st.warning(f"{wording.plural((~usable).sum(), 'row')} left out: a count is blank or impossible.")
    results = pd.DataFrame({"name": table.index.astype("str"), "successes": successes, "trials": trials})
    variants = board.results.variants
    metrics = variants.loc[variants["model"] == model, "metric"].unique().tolist()
    return Past(results[usable], model, metrics, min_trials)


def _describe(learned: LearnedPrior, model: Learnable) -> None:
    prior, fit = learned.setting, learned.posterior
    typical, low, high = map(model.format, (prior.typical, *fit.interval(0.9)))
    st.subheader(f"A typical rate is {typical}, and nine in ten lie between {low} and {high}.", anchor=False)
    shape = f"{type(fit).__name__}({', '.join(map(wording.number, fit.parameters))})"
    worth = f"{wording.count(prior.strength)} {model.strength_noun}"
    if prior.strength < learned.strength:
        worth += ", less than the fit, which is so narrow that it would hide real lifts"
    st.caption(f"{shape}, fitted to {len(learned.past):,} past results. As a prior it counts for {worth}.")


def _offer(prior: Prior, metrics: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        metric = st.selectbox("Apply it to", metrics, width=260) if len(metrics) > 1 else metrics[0]
        in_use = session.settings().priors.get(metric) == prior
        st.button(
            f"{'In use' if in_use else 'Use this prior'} for {escape_markdown(wording.quoted(metric))}",
            type="primary",
            icon=":material/check:",
            disabled=in_use,
            on_click=lambda: session.change_settings(priors={**session.settings().priors, metric: prior}),
        )
