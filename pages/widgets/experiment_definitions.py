"""What holds for one experiment alone, whatever its file and the Metrics screen say."""

from typing import Any

import pandas as pd
import streamlit as st

from core import Results, wording
from core.domain.metric import Role, Source
from core.models import MODELS
from core.present.definitions import FIELDS, settled, split_text
from core.present.labels import call
from core.workspace.defining import Audience
from core.workspace.definitions import Layers
from core.workspace.typed import split_from
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.widgets import controls
from pages.widgets.definitions import Inputs, metric_card, reach_note
from pages.widgets.verdicts import LOOKS

METRICS_A_PAGE = 10
OWN_ROLES = {role: FIELDS["role"].choices[role] for role in (Role.GUARDRAIL, Role.SECONDARY)}


def experiment_definitions(one: Results) -> None:
    visit, experiment, metrics = session.visit(), next(one.experiments.itertuples()), one.metrics
    layers, path = visit.layers, ("experiments", experiment.experiment)
    note = reach_note(Audience(visit).reach(*path), "A change")
    decision = escape_markdown(call(experiment.verdict, experiment.winner, experiment.control))
    with st.container(gap="xsmall"):
        st.markdown(f"With these definitions: **{LOOKS[experiment.verdict].coloured(decision)}**")
        st.caption(f"What you set here holds for this experiment alone, and overrides its file and Metrics. {note}")
        columns = 4 if metrics["may_repeat"].any() and len(metrics) > 1 else 3
        design_card(one, Inputs(layers, path), columns)
        for metric in controls.paged(metrics, "definitions_page", METRICS_A_PAGE):
            _metric(layers, metric, columns, is_alone=len(metrics) == 1)


def design_card(one: Results, inputs: Inputs, columns: int) -> None:
    """The deciding metric, the control and the split."""
    experiment, metrics = next(one.experiments.itertuples()), one.metrics
    variants = one.variants.sort_values("is_control", ascending=False, kind="stable")["variant"].unique().tolist()
    source = metrics.loc[metrics["metric"] == experiment.metric, "role_source"].iloc[0]
    planned = one.splits.set_index("variant")["planned"].reindex(variants)
    if one.splits["any_split"].any():
        unset_split = "any"
    else:
        unset_split = wording.plan(planned) if planned.nunique() > 1 and planned.notna().all() else "Even"
    with metric_card("The experiment", escape_markdown(f"Variants: {wording.listed(variants, 4)}"), inputs=columns):
        if len(metrics) > 1:
            inputs.choice("primary", settled(experiment.metric, source), controls.as_labels(metrics["metric"].tolist()))
        control = settled(experiment.control, Source.GUESS if experiment.control_assumed else Source.FILE)
        inputs.choice("control", control, controls.as_labels(variants))
        split = split_text(inputs.value("split") or "", variants)
        inputs.text(
            "split",
            split,
            lambda text: split_from(text, variants),
            placeholder=unset_split,
            help=FIELDS["split"].meaning,
        )
    if source == Source.WHAT_IF and inputs.value("primary") not in (None, experiment.metric):
        name = escape_markdown(wording.quoted(experiment.metric))
        st.warning(f"{name} decides all the same, because Settings name it as the metric that decides.")


def _metric(layers: Layers, metric: Any, columns: int, *, is_alone: bool) -> None:
    inputs = Inputs(layers, ("experiments", metric.experiment, "metrics", metric.metric))
    with metric_card(metric.metric, MODELS[metric.model].title, inputs=columns):
        if not is_alone:
            inputs.choice("role", settled(FIELDS["role"].choices[metric.role], metric.role_source), OWN_ROLES)
        inputs.choice("goal", settled(FIELDS["goal"].choices[metric.goal], metric.goal_source))
        if not is_alone:
            inherited = "None" if pd.isna(metric.margin) else wording.percent(metric.margin)
            inputs.margin(applies=metric.role == Role.GUARDRAIL, otherwise=inherited)
        if metric.may_repeat or inputs.value("repeats") is not None:
            inputs.choice("repeats", "As on Metrics")
