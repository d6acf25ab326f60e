"""What could not be used in the data, and how to mend it."""

import pandas as pd
import streamlit as st


def problem_table(problems: pd.DataFrame, *, with_file: bool = True) -> None:
    """What cost a whole experiment comes first. A table that is under its file's name need not be `with_file`."""
    shown = problems.sort_values("left_out", ascending=False, kind="stable")
    result = shown["left_out"].map({True: "Left out", False: "Kept"})
    shown = shown.assign(left_out=result.where(shown["experiment"].notna() | shown["left_out"]))
    columns = {
        "file": st.column_config.TextColumn("File", width=125),
        "line": st.column_config.NumberColumn("Line", width=50),
        "column": st.column_config.TextColumn("Column", width=100),
        "experiment": st.column_config.TextColumn("Experiment", width=110),
        "left_out": st.column_config.TextColumn("Result", width=70, help="What became of the experiment."),
        "problem": st.column_config.TextColumn("Problem", width=350),
        "fix": st.column_config.TextColumn("Fix", width=270),
    }
    st.dataframe(
        shown,
        hide_index=True,
        column_order=[name for name in columns if name != "file" or shown["file"].nunique() > 1 or with_file],
        column_config=columns,
        row_height=64,
        placeholder="",
        alt="Problems found in the uploads, with where each is and how to fix it",
    )
