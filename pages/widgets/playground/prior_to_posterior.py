"""How a prior and one day's counts make a posterior."""

from typing import Any

import pandas as pd
import streamlit as st

from core import Beta, wording
from core.models import MODELS
from core.present.charts.densities import densities
from core.present.charts.figure import BLUE, GREY, ORANGE
from core.present.charts.learning import beta_shapes
from pages.shell import address
from pages.widgets import controls
from pages.widgets.charts import show_chart
from pages.widgets.tables import show_table

CONVERSION = MODELS["conversion"]
COLOURS = {"Prior": GREY, "Likelihood": ORANGE, "Posterior": BLUE}
STRONGEST, MOST_TRIALS = 1e12, 10**9


def prior_to_posterior() -> None:
    st.markdown(
        "A new batter steps up. Most batters average about 27%, so that is the **prior**. One game's hits give the "
        "**likelihood**. Together they make the **posterior**, which is the prior for the next game."
    )
    game = address.number("game", 1, 1, MOST_TRIALS)
    inputs, picture = st.columns([1, 3], gap="medium")
    with inputs, st.card(f"Game {game}"):
        look: dict[str, Any] = {"step": 1.0, "format": "%g"}
        a = controls.number("Prior a: hits so far", "a", 81.0, 0.1, STRONGEST, **look)
        b = controls.number("Prior b: misses so far", "b", 219.0, 0.1, STRONGEST, **look)
        successes = controls.number("Successes: hits today", "successes", 2, 0, MOST_TRIALS)
        trials = controls.number("Trials: at-bats today", "trials", 4, 0, MOST_TRIALS)
        if successes > trials:
            picture.info("There cannot be more hits than at-bats.", icon=":material/info:")
            return
        posterior = Beta(a, b).update(successes, trials)
        st.button(
            "Use this posterior as the next prior",
            type="primary",
            wrap=True,
            on_click=lambda: address.change(a=float(posterior.a), b=float(posterior.b), game=game + 1),
        )
        st.button("Start again", icon=":material/restart_alt:", on_click=_start_again)
    curves = {"Prior": Beta(a, b), "Likelihood": Beta().update(successes, trials), "Posterior": posterior}
    with picture:
        show_chart(densities(curves, COLOURS, CONVERSION, "Batting average"))
        show_table(pd.DataFrame(_in_numbers(*curve) for curve in curves.items()), "The three curves in numbers")
    with st.card(
        "The shapes of a Beta",
        caption="Each runs from 0% to 100%. More a leans right, more b leans left, and more of both narrows it.",
    ):
        show_chart(beta_shapes())


def _start_again() -> None:
    address.change(a=None, b=None, successes=None, trials=None, game=None)


def _in_numbers(name: str, beta: Beta) -> dict[str, str]:
    return {
        "Curve": name,
        "Shape": f"Beta({beta.a:,.10g}, {beta.b:,.10g})",
        "Mean": CONVERSION.format(beta.mean),
        "Variance": wording.number(beta.variance),
        "95% interval": " to ".join(map(CONVERSION.format, beta.interval())),
    }
