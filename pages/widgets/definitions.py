"""The inputs that define a metric, for everybody or for one experiment. Each saves its own field and no other."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.present.definitions import FIELDS
from core.wording import clipped
from core.workspace.defining import Reach
from core.workspace.definitions import Layers, patch_at
from core.workspace.typed import margin_from, worth_from
from pages.shell import session
from pages.shell.markdown import escape_markdown
from pages.widgets import controls

UNSET = ""
WHY_A_WHAT_IF = {
    Reach.NO_DATABASE: "this app has no database",
    Reach.NOT_AN_EDITOR: "only editors can save",
    Reach.PRIVATE: "it is about a file that is not saved",
    Reach.SAMPLE: "this is the sample",
}


def reach_note(reach: Reach, subject: str) -> str:
    if reach is Reach.SAVED:
        return f"{subject} will be saved {session.where_saved()}."
    return f"{subject} will be a what-if, kept only in this link: {WHY_A_WHAT_IF[reach]}."


@dataclass(frozen=True)
class Inputs:
    """For the fields of the definition at `path`, such as ("metrics", "Refunds")."""

    layers: Layers
    path: tuple[str, ...]

    def value(self, field: str) -> Any:
        return self.layers.said(*self.path, field)

    def choice(self, field: str, otherwise: str, labels: Mapping[Any, str] | None = None) -> None:
        """A list of the field's values. `otherwise` says what holds while it is not set."""
        value, about = self.value(field), FIELDS[field]
        labels = dict(labels or about.choices)
        if value is None:
            labels = {UNSET: otherwise} | labels
        else:
            labels.setdefault(value, about.choices.get(value, value))
            if not self.layers.is_in_file(*self.path, field):
                labels[UNSET] = "Not set"
        change = self._changer(field, lambda new: None if new == UNSET else new)
        shown = UNSET if value is None else value
        controls.picker(about.label, self._name(field), labels, shown, change, help=about.meaning or None)

    def text(self, field: str, text: str, parse: Callable[[str], object], **options: Any) -> None:
        """A box that shows `text`. `parse` turns what is typed into the field's value, or raises ValueError."""
        about, change = FIELDS[field], self._changer(field, lambda new: parse(new) if new.strip() else None)
        bound = controls.controlled(self._name(field), text, change)
        options.setdefault("max_chars", 200)
        st.text_input(options.pop("label", about.label), **bound, **options)

    def worth(self, **options: Any) -> None:
        text = "" if (worth := self.value("worth")) is None else f"{worth:.9f}".rstrip("0").rstrip(".")
        self.text("worth", text, worth_from, placeholder="None", help=FIELDS["worth"].meaning, **options)

    def currency(self, **options: Any) -> None:
        text, about = self.value("currency") or "", FIELDS["currency"]
        self.text("currency", text, str.strip, placeholder="Such as EUR", help=about.meaning, max_chars=12, **options)

    def margin(self, *, applies: bool, otherwise: str = "None") -> None:
        margin = self.value("margin")
        text = "" if margin is None else f"{100 * margin:.6g}%"
        if applies or text:
            self.text("margin", text, margin_from, placeholder=otherwise, help=FIELDS["margin"].meaning)
        else:
            self.text("margin", text, margin_from, placeholder="For guardrails", disabled=True)

    def _name(self, field: str) -> str:
        return repr((*self.path, field))

    def _changer(self, field: str, parse: Callable[[Any], object]) -> Callable[[Any], None]:
        def change(new: Any) -> None:
            with session.checking():
                session.define(patch_at((*self.path, field), parse(new)))

        return change


def metric_card(
    name: str,
    caption: str,
    *,
    badges: str = "",
    notes: Sequence[str] = (),
    inputs: int = 3,
    below: Callable[[], None] | None = None,
) -> DeltaGenerator:
    """Returns the place for that many `inputs` in a row. All but the `name` is Markdown. `below` draws under it."""
    about, place = st.container(border=True).columns([2, inputs + 1], vertical_alignment="center")
    with about, st.container(gap=None):
        st.markdown(f"**{escape_markdown(clipped(name, 80))}** {badges}")
        st.caption(caption)
        for note in notes:
            st.markdown(f":small[:orange[:material/warning: {note}]]")
        if below:
            below()
    return place.grid(inputs, min_column_width=150)
