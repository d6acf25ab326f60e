"""Three ways to see the method work, on the same posteriors that the verdicts use."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core import Beta, Gamma, wording
from core.inference.best import contest
from core.models import MODELS
from core.present.charts.densities import densities
from core.present.charts.figure import BLUE, GREY, ORANGE, PALETTE
from core.present.charts.learning import beta_shapes
from pages.parts.frame import show, show_table
from pages.parts.text import inert

CONVERSION = MODELS["conversion"]
NAMES = "ABCDEF"
BATTER = {"a": 81.0, "b": 219.0, "successes": 2, "trials": 4, "games": 0}


def _rate(value: float) -> str:
    return CONVERSION.format(value)


def _start(*counts: tuple[int, int]) -> None:
    """Begin a live test from these successes and trials, with new hidden rates."""
    st.session_state["live"] = [Beta().update(*count) for count in counts] + [Beta()] * (len(NAMES) - len(counts))
    st.session_state["hidden"] = np.random.default_rng().integers(4, 21, len(NAMES)) / 100
    st.session_state["reveal"] = False


def _record(variant: int, successes: int, trials: int) -> None:
    st.session_state["live"][variant] = st.session_state["live"][variant].update(successes, trials)


def _simulate(variants: int) -> None:
    for variant in range(variants):
        _record(variant, np.random.default_rng().binomial(100, st.session_state["hidden"][variant]), 100)


def live_test() -> None:
    if "live" not in st.session_state:
        _start()
    st.markdown(
        "Each variant starts knowing nothing: Beta(1, 1), a flat line. A success adds 1 to α, and a failure 1 to β."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        count = st.selectbox(
            "Variants",
            range(2, len(NAMES) + 1),
            format_func="{} variants".format,
            label_visibility="collapsed",
            width=130,
        )
        st.button(
            "Add 100 simulated visitors each",
            type="primary",
            icon=":material/casino:",
            on_click=_simulate,
            args=[count],
        )
        st.button("5 of 100 against 8 of 100", on_click=_start, args=[(5, 100), (8, 100)])
        st.button("Reset", icon=":material/restart_alt:", on_click=_start, key="reset live")
        reveal = st.toggle("Reveal the true rates", key="reveal", help="Simulated visitors convert at a hidden rate.")
    posteriors = dict(zip(NAMES[:count], st.session_state["live"], strict=False))
    chances = contest(Beta(*np.array([beta.parameters for beta in posteriors.values()]).T[:, :, None]), np.ones(1))[0][
        :, 0
    ]
    with st.grid(min(count, 3), min_column_width=300):
        for i, (name, beta) in enumerate(posteriors.items()):
            with st.card(f"{name}: α = {beta.a:,.0f}, β = {beta.b:,.0f}"):
                truth = f" The true rate is **{st.session_state['hidden'][i]:.0%}**." if reveal else ""
                counts, chance = f"{beta.a - 1:,.0f} of {beta.a + beta.b - 2:,.0f}", inert(wording.chance(chances[i]))
                st.markdown(f"{counts}, and **{chance}** likely to be best.{truth}")
                with st.container(horizontal=True):
                    st.button("Success", f"success {name}", icon=":material/check:", on_click=_record, args=[i, 1, 1])
                    st.button("Failure", f"failure {name}", icon=":material/close:", on_click=_record, args=[i, 0, 1])
    show(densities(posteriors, dict(zip(NAMES, [GREY, *PALETTE], strict=False)), CONVERSION, "Conversion rate"))


def _carry_forward(posterior: Beta) -> None:
    st.session_state.update(a=float(posterior.a), b=float(posterior.b), games=st.session_state["games"] + 1)


def prior_to_posterior() -> None:
    for name, value in BATTER.items():
        st.session_state.setdefault(name, value)
    st.markdown(
        "A new batter steps up. Most batters average about 27%, so that is the **prior**. One game's hits give the "
        "**likelihood**. Together they make the **posterior**, which is the prior for the next game."
    )
    inputs, picture = st.columns([1, 3], gap="medium")
    with inputs, st.card(f"Game {st.session_state['games'] + 1}"):
        kept: dict[str, Any] = {"persist_state": "session"}
        a = st.number_input("Prior a: hits so far", 0.1, step=1.0, format="%g", key="a", **kept)
        b = st.number_input("Prior b: misses so far", 0.1, step=1.0, format="%g", key="b", **kept)
        successes = st.number_input("Successes: hits today", 0, 10**9, key="successes", **kept)
        trials = st.number_input("Trials: at-bats today", 0, 10**9, key="trials", **kept)
        if successes > trials or a + b > 1e12:
            picture.info(
                "There cannot be more hits than at-bats, nor a prior beyond a trillion.", icon=":material/info:"
            )
            return
        curves = {
            "Prior": Beta(a, b),
            "Likelihood": Beta().update(successes, trials),
            "Posterior": Beta(a, b).update(successes, trials),
        }
        st.button(
            "Use this posterior as the next prior",
            type="primary",
            wrap=True,
            on_click=_carry_forward,
            args=[curves["Posterior"]],
        )
        st.button("Start again", icon=":material/restart_alt:", on_click=st.session_state.update, args=[BATTER])
    with picture:
        show(densities(curves, dict(zip(curves, [GREY, ORANGE, BLUE], strict=True)), CONVERSION, "Batting average"))
        rows = [
            (
                name,
                f"Beta({beta.a:,.10g}, {beta.b:,.10g})",
                _rate(beta.mean),
                wording.number(beta.variance),
                " to ".join(map(_rate, beta.interval())),
            )
            for name, beta in curves.items()
        ]
        show_table(
            pd.DataFrame(rows, columns=["Curve", "Shape", "Mean", "Variance", "95% interval"]),
            "The three curves in numbers",
        )
    with st.card(
        "The shapes of a Beta",
        caption="Each runs from 0% to 100%. More a leans right, more b leans left, and more of both narrows it.",
    ):
        show(beta_shapes())


def waiting_times() -> None:
    inputs, picture = st.columns([1, 3], gap="medium")
    with inputs, st.container(border=True):
        k = st.number_input("More orders to wait for (k)", 1, 10**6, 100, key="k", bind="query-params")
        gap = st.number_input("Mean gap between orders", 0.001, 1e6, 6.0, 1.0, "%g", key="gap", bind="query-params")
        unit = st.selectbox("Unit", ["seconds", "minutes", "hours", "days"], 1, key="unit", bind="query-params")
    wait = Gamma(k, 1 / gap)
    low, high = map(wording.number, wait.interval())
    with picture:
        st.subheader(
            f"How long until {wording.plural(k, 'more order')}? About {wording.number(wait.mean)} {unit}.", anchor=False
        )
        shape = (
            "The wait for one order is exponential: short gaps are the commonest, but long ones are not rare."
            if k == 1
            else f"It is the sum of {k:,} exponential gaps, a Gamma with shape {k:,}. Set k to 1 to see a single gap."
        )
        st.markdown(f"It is 95% likely to take between **{low}** and **{high} {unit}**. {shape}")
        show(densities({"Wait": wait}, {"Wait": BLUE}, MODELS["wait"], f"Wait in {unit}"))
