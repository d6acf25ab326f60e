"""The decisions that the team has recorded."""

import pandas as pd
import streamlit as st

from core import wording
from core.workspace.board import Board
from core.workspace.saved import Decision
from core.workspace.visit import Visit
from pages.widgets.tables import experiment_table
from pages.widgets.times import local_day


def decisions(visit: Visit, board: Board) -> None:
    made = visit.decisions().sort_values("at", ascending=False)
    if made.empty or board.is_sample:
        st.info(
            "No decision has been recorded. With saved data, open an experiment and choose **Record a decision**: "
            "it then leaves the Portfolio's queue and is listed here.",
            icon=":material/gavel:",
        )
        return
    primary = board.results.variants.query("role == 'primary'")
    made = made.merge(primary[["experiment", "variant", "lift", "realistic_lift"]], "left", ["experiment", "variant"])
    shipped = made["decision"] == Decision.SHIPPED
    st.subheader(f"{shipped.sum():,} shipped and {(~shipped).sum():,} stopped.", anchor=False)
    table = pd.DataFrame(
        {
            "Experiment": made["experiment"],
            "Decision": ("Shipped " + made["variant"].astype("str")).where(shipped, "Stopped"),
            "On": made["at"].map(local_day),
            "Lift": made["lift"].map(wording.lift),
            "Expect": made["realistic_lift"].map(wording.lift),
            "By": made["by"],
            "Note": made["note"],
        }
    )
    experiment_table(table, "decided", "Recorded decisions, newest first")
