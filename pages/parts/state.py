"""What this visitor is looking at: their data, their settings, and the results of the two."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
import streamlit as st

from core import Counts, Results, Settings, analyze, read
from core.present import tables
from core.reading import combine
from core.workspace.saved import with_splits
from pages.parts.address import publish
from pages.parts.shared import DATA, can_save, confirm_split, decisions, shared, unsaved
from pages.parts.text import inert

SETTINGS = list(Settings.model_fields)
SEARCHED = ["experiment", "owner", "description", "metric", "leader", "challenger"]


@dataclass(frozen=True, eq=False)
class Board:
    """Results, with what the screens derive from them worked out once."""

    results: Results
    is_sample: bool

    @classmethod
    def of(cls, counts: Counts, settings: Settings, is_sample: bool) -> "Board":
        return cls(replace(analyze(counts, settings), source="a simulated sample" * is_sample), is_sample)

    @cached_property
    def experiments(self) -> pd.DataFrame:
        return tables.decisions_first(self.results.experiments)

    @cached_property
    def names(self) -> list[str]:
        return self.experiments["experiment"].tolist()

    @cached_property
    def words(self) -> pd.Series:
        """All that a search looks through, for each experiment."""
        first, *others = (self.experiments[name].fillna("") for name in SEARCHED)
        return first.str.cat([*others, self.experiments["flags"].map(tables.health)], sep="\n").str.lower()

    def decisions(self) -> pd.DataFrame:
        """The team's standing decisions, none of which is about the sample."""
        return decisions().head(0) if self.is_sample else decisions()

    def found(self, search: str) -> pd.DataFrame:
        """The experiments that have every word, with one of exactly that name first."""
        wanted = pd.Series(True, self.words.index)
        for word in search.lower().split():
            wanted &= self.words.str.contains(word, regex=False)
        rows = self.experiments[wanted] if search else self.experiments
        return rows.sort_values("experiment", key=lambda names: names != search, kind="stable") if search else rows


@st.cache_resource(ttl=60, max_entries=1, show_spinner=False)
def deployed() -> Settings:
    return Settings.deployed()


def settings() -> Settings:
    """The deployment's settings, as changed by this visitor or by the link that they followed."""
    try:
        defaults = deployed()
    except (ValueError, OSError) as error:
        st.error(f"This dashboard's settings file cannot be used. {inert(error)}", icon=":material/build:")
        st.stop()
    if "settings" not in st.session_state:
        try:
            st.session_state["settings"] = defaults.typed({k: v for k, v in st.query_params.items() if k in SETTINGS})
        except ValueError as error:
            st.warning(f"The settings in this link were ignored. {inert(error)}", icon=":material/link_off:")
            st.session_state["settings"] = defaults
    return st.session_state["settings"]


def change_settings(**changes: object) -> None:
    st.session_state["settings"] = settings().updated(changes)


def settings_in_address() -> dict[str, str]:
    return settings().texts_from(deployed())


def publish_settings() -> None:
    publish(**dict.fromkeys(SETTINGS) | settings_in_address())


def board() -> Board:
    """Shared data is analysed once for everyone with the same settings. A visitor's own data stays in their session."""
    common, own, plans = shared(), unsaved(), confirmed_splits()
    is_sample = common.table.empty and own.table.empty
    common = _sample() if is_sample else common
    plans = plans[plans["is_sample"] == is_sample]
    if own.table.empty and plans.empty:
        st.session_state.pop("board", None)
        return common_board(common, is_sample)
    key = (common.digest, own.digest, len(plans), settings())
    if st.session_state.get("board", [None])[0] != key:
        with st.spinner("Working out the odds…"):
            splits = plans.drop(columns="is_sample").itertuples(index=False, name=None)
            counts = with_splits(combine([common] if is_sample else [common, own]), splits, overrule=True)
            st.session_state["board"] = key, Board.of(counts, settings(), is_sample)
    return st.session_state["board"][1]


def common_board(counts: Counts, is_sample: bool = False) -> Board:
    return _analysed(counts.digest, settings().texts_from(Settings()), is_sample, counts, settings())


@st.cache_resource(max_entries=6, show_spinner="Working out the odds…")
def _analysed(digest: str, changed: Mapping[str, str], is_sample: bool, _counts: Counts, _settings: Settings) -> Board:
    return Board.of(_counts, _settings, is_sample)


@st.cache_resource(max_entries=1, show_spinner=False)
def _sample() -> Counts:
    return read(DATA / "sample")


def confirmed_splits() -> pd.DataFrame:
    """The splits that this visitor has confirmed and that no saved data set holds."""
    if "splits" not in st.session_state:
        st.session_state["splits"] = pd.DataFrame(columns=["experiment", "variant", "allocation", "is_sample"])
    return st.session_state["splits"]


def confirm_splits(results: Results) -> None:
    """Take each of these experiments' suggested split as its plan."""
    split, is_sample = results.splits.dropna(subset="suggested"), board().is_sample
    plans = split[["experiment", "variant"]].assign(allocation=split["suggested"])
    if not is_sample:
        confirm_split(plans)
    st.toast(
        "The split is now taken as planned." + " Data can restore the version before." * (not is_sample and can_save())
    )
    still = board().results.checks
    pending = plans[plans["experiment"].isin(still.loc[still["code"] == "srm", "experiment"])]
    st.session_state["splits"] = pd.concat([confirmed_splits(), pending.assign(is_sample=is_sample)])


def forget_splits() -> None:
    del st.session_state["splits"]
    st.session_state.pop("board", None)
