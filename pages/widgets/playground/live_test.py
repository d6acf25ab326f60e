"""An experiment that is run by hand, a visitor or a hundred at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import streamlit as st

from core import Beta, wording
from core.inference.best import contest
from core.models import MODELS
from core.present.charts.densities import densities
from core.present.charts.figure import GREY, PALETTE
from pages.shell import address
from pages.shell.markdown import escape_markdown
from pages.widgets import controls
from pages.widgets.charts import show_chart

NAMES = "ABCDEF"
SIZES = {str(size): f"{size} variants" for size in range(2, len(NAMES) + 1)}
BATCH = 100
MOST = 10**9


class Tally(NamedTuple):
    successes: int = 0
    trials: int = 0

    def plus(self, successes: int, trials: int) -> "Tally":
        return Tally(self.successes + successes, self.trials + trials)


def live_test() -> None:
    st.markdown(
        "Each variant starts knowing nothing: Beta(1, 1), a flat line. A success adds 1 to α, and a failure 1 to β."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        size = int(controls.select("Variants", "arms", SIZES, "2", label_visibility="collapsed", width=130))
        names = NAMES[:size]
        label = f"Add {BATCH} simulated visitors each"
        st.button(label, type="primary", icon=":material/casino:", on_click=_simulate, args=[names])
        st.button("5 of 100 against 8 of 100", on_click=_start, args=[[Tally(5, 100), Tally(8, 100)]])
        st.button("Reset", icon=":material/restart_alt:", on_click=_start, key="reset live")
        reveal = controls.toggle("Reveal the true rates", "reveal", help="Simulated visitors convert at a hidden rate.")

    tallies, true_rates = _tallies(), _true_rates()
    posteriors = {name: Beta().update(*tallies[name]) for name in names}
    with st.grid(min(size, 3), min_column_width=300):
        for name, chance in zip(names, _chances_of_being_best(list(posteriors.values())), strict=True):
            beta, tally = posteriors[name], tallies[name]
            likely = escape_markdown(wording.chance(chance))
            text = f"{tally.successes:,} of {tally.trials:,}, and **{likely}** likely to be best."
            if reveal:
                text += f" The true rate is **{true_rates[name]:.0%}**."
            with st.card(f"{name}: α = {beta.a:,.0f}, β = {beta.b:,.0f}"):
                st.markdown(text)
                with st.container(horizontal=True):
                    st.button("Success", f"success {name}", icon=":material/check:", on_click=_record, args=[name, 1])
                    st.button("Failure", f"failure {name}", icon=":material/close:", on_click=_record, args=[name, 0])
    colours = dict(zip(NAMES, [GREY, *PALETTE], strict=False))
    show_chart(densities(posteriors, colours, MODELS["conversion"], "Conversion rate"))


def _chances_of_being_best(posteriors: Sequence[Beta]) -> np.ndarray:
    """`contest` takes a row for each variant and a column for each experiment, of which there is one here."""
    variants = Beta(np.array([[beta.a] for beta in posteriors]), np.array([[beta.b] for beta in posteriors]))
    return contest(variants, np.ones(1))[0][:, 0]


def _tallies() -> dict[str, Tally]:
    """Each variant's counts in the address. Those that are absent or impossible are zero."""
    try:
        given = [Tally(int(successes), int(trials)) for successes, trials in address.items("tallies") or []]
    except (ValueError, TypeError, OverflowError):
        given = []
    tallies = dict.fromkeys(NAMES, Tally())
    for name, tally in zip(NAMES, given, strict=False):
        if 0 <= tally.successes <= tally.trials <= MOST:
            tallies[name] = tally
    return tallies


def _true_rates() -> dict[str, float]:
    """From 4% to 20%. The address holds only their seed, which does not give them away."""
    random = np.random.default_rng(address.number("seed", 0, 0, MOST))
    return {name: random.integers(4, 21) / 100 for name in NAMES}


def _start(tallies: Sequence[Tally] | None = None) -> None:
    address.change(tallies=tallies, seed=int(np.random.default_rng().integers(MOST)), reveal=None)


def _record(name: str, successes: int) -> None:
    tallies = _tallies()
    tallies[name] = tallies[name].plus(successes, 1)
    address.change(tallies=list(tallies.values()))


def _simulate(names: str) -> None:
    tallies, true_rates, random = _tallies(), _true_rates(), np.random.default_rng()
    for name in names:
        tallies[name] = tallies[name].plus(int(random.binomial(BATCH, true_rates[name])), BATCH)
    address.change(tallies=list(tallies.values()))
