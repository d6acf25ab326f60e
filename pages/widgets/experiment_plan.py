"""An experiment's plan: what it is for, and how and when it is judged."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from core import Results, wording
from core.present import plans
from core.present.definitions import FIELDS, Field
from core.present.labels import TERMS
from core.present.money import worth_of
from core.workspace.defining import Audience
from core.workspace.typed import bar_from, days_from, margin_from
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.widgets.definitions import Inputs, metric_card, reach_note
from pages.widgets.experiment_definitions import design_card


def standing(experiment: Any) -> None:
    """For a running test: the chance that it has, the chance that it needs, and a date."""
    if not plans.is_running(experiment):
        return
    has = "" if experiment.too_little else f"Has **{escape_markdown(plans.has(experiment.chance))}** · "
    needs = f"{'needs' if has else 'Needs'} **{wording.bar(experiment.needed)}** today."
    st.markdown(f":material/event: {has}{needs} {plans.outlook(experiment)}", help=TERMS["needed"])


def yearly_value(one: Results) -> None:
    if worth := worth_of(one):
        variant = wording.quoted(one.experiments["challenger"].iloc[0])
        variant, amount, likely, assumption = map(escape_markdown, [variant, *worth])
        st.markdown(f":material/payments: {variant} is worth about **{amount} a year** ({likely}).")
        st.caption(assumption)


def purpose(experiment: Any) -> None:
    hypothesis, link = (text if pd.notna(text) else "" for text in (experiment.hypothesis, experiment.link))
    if hypothesis or link:
        with st.container(horizontal=True, vertical_alignment="center"):
            if hypothesis:
                st.markdown(f":gray[Hypothesis:] {escape_markdown(hypothesis)}", width="content")
            if link:
                st.link_button(
                    "Brief", link, help=escape_markdown(link), type="tertiary", icon=":material/open_in_new:"
                )


def experiment_plan(one: Results) -> None:
    visit, experiment = session.visit(), next(one.experiments.itertuples())
    inputs = Inputs(visit.layers, ("experiments", experiment.experiment))
    with st.container(gap="xsmall"):
        st.caption(reach_note(Audience(visit).reach(*inputs.path), "A change"))
        with metric_card("The call", "When it ends, and what wins", notes=_cautions(experiment, inputs)):
            _length(one, inputs)
            is_earned = pd.notna(experiment.planned_days) and inputs.value("first_planned_days") is None
            usual = "About 98% at the end" if is_earned else "The team's"
            _percentage(inputs, "bar", bar_from, usual, FIELDS["bar"])
            _percentage(inputs, "margin", margin_from, "It must be better", FIELDS["own_margin"])
        design_card(one, inputs, columns=3)
        with metric_card("The purpose", "For search and reports", inputs=3):
            owner = experiment.owner if pd.notna(experiment.owner) else ""
            inputs.text("owner", inputs.value("owner") or "", str.strip, placeholder=owner)
            inputs.text("tags", ", ".join(inputs.value("tags") or []), str, placeholder="checkout, mobile")
            inputs.text("link", inputs.value("link") or "", str.strip, placeholder="https://", max_chars=2000)
        with st.container(border=True):
            example = "If we …, then … will rise, because …"
            inputs.text("hypothesis", inputs.value("hypothesis") or "", str.strip, placeholder=example, max_chars=2000)


def _length(one: Results, inputs: Inputs) -> None:
    days, usual = inputs.value("planned_days"), one.settings.planned_days
    placeholder = f"{usual}, or 0 for no end" if usual else "Open-ended"
    text = "" if days is None else str(days)
    inputs.text("planned_days", text, days_from, placeholder=placeholder, help=FIELDS["planned_days"].meaning)


def _percentage(inputs: Inputs, field: str, parse: Callable[[str], float], placeholder: str, about: Field) -> None:
    value = inputs.value(field)
    text = "" if value is None else f"{100 * value:.6g}%"
    inputs.text(field, text, parse, label=about.label, placeholder=placeholder, help=about.meaning)


def _cautions(experiment: Any, inputs: Inputs) -> list[str]:
    first, days = inputs.value("first_planned_days"), inputs.value("planned_days")
    cautions = {
        "The length was set after a week of data, so the bar stays that of an open-ended test.": first == 0,
        f"The length was changed after a week of data, so the bar stays that of a {first}-day plan.": bool(first),
        "A length needs dated rows to apply.": pd.notna(experiment.planned_days) and pd.isna(experiment.days),
        f"It runs for the {experiment.planned_days:.0f} days that any call needs.": days
        and days < experiment.planned_days,
        "A margin needs a control. Choose one below.": inputs.value("margin") and experiment.control_assumed,
    }
    return [caution for caution, applies in cautions.items() if applies]
