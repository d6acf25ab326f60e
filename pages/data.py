"""Data: what has been uploaded, saved or connected, and how was it read?"""

import pandas as pd
import streamlit as st

from core.wording import plural
from core.workspace.uploads import Uploads
from core.workspace.visit import Visit
from pages.shell import address, session
from pages.shell.markdown import escape_markdown
from pages.shell.navigation import enter
from pages.widgets.data.account import account
from pages.widgets.data.experiments import experiments
from pages.widgets.data.imports import imports
from pages.widgets.data.sources import data_files, live_sources
from pages.widgets.data.upload_card import upload_card
from pages.widgets.data.uploader import paste_cells, uploader
from pages.widgets.example import leaving
from pages.widgets.heading import heading

EXAMPLE = pd.DataFrame(
    [
        ("Checkout button", "control", 12480, 611),
        ("Checkout button", "green", 12391, 702),
        ("Pricing page", "control", 8020, 240),
        ("Pricing page", "annual first", 7985, 251),
    ],
    columns=["experiment", "variant", "visitors", "conversions"],
)
MOST_REASONS = 3


def headline(visit: Visit) -> None:
    ready = len(visit.intake.latest_experiments())
    waiting = visit.intake.preview().waiting
    with st.container(horizontal=True, vertical_alignment="center"):
        if waiting:
            st.subheader(waiting, anchor=False)
        elif ready:
            st.subheader(f"{plural(ready, 'experiment')} ready.", anchor=False, width="content")
            if st.button("Open the Portfolio", type="primary", icon=":material/arrow_forward:", icon_position="right"):
                address.open_screen("portfolio", **leaving())
        elif visit.ledger.in_effect:
            st.subheader("Drop the newest export to update your experiments.", anchor=False)
        else:
            st.subheader("Bring the export you already have.", anchor=False)


def refusals(uploads: Uploads) -> None:
    for upload in uploads.refused:
        for problem in upload.counts.problems.head(MOST_REASONS).itertuples():
            why = escape_markdown(f"{problem.problem} {problem.fix}")
            st.error(f"**{escape_markdown(problem.file)} was not read.** {why}", icon=":material/error:")


def what_to_bring() -> None:
    table, tools = st.columns(2, gap="large")
    with table:
        st.markdown("**The simplest file** has a row for each variant. The headings can be your own.")
        st.dataframe(EXAMPLE, hide_index=True, alt="An example of a file with two experiments")
    tools.markdown(
        "**These are read as they are, too**\n"
        "- Exports of Google Ads, GA4, Meta Ads, Optimizely, GrowthBook, Statsig, PostHog, "
        "Amplitude and Mailchimp\n"
        "- One row a person, or one row a day\n"
        "- Who was assigned in one file, and what they did in another\n"
        "- Variants side by side, or a file or sheet for each\n"
        "- Revenue and other outcomes beside conversions\n"
        "- Pivot tables, with their titles and totals"
    )


enter()
visit = session.visit()
with heading("Data"):
    if st.button("Paste cells", icon=":material/content_paste:"):
        paste_cells()
    template = EXAMPLE.to_csv(index=False)
    st.download_button("Template", template, "template.csv", "text/csv", on_click="ignore", icon=":material/download:")

# Each part has a slot of its own, so that one coming or going does not move the others.
headline(visit)
with st.container():
    uploader()
    refusals(visit.uploads)
with st.container():
    for position, pending in enumerate(reversed(visit.intake.preview().pending)):
        upload_card(visit, pending, newest=position == 0)
    if not (visit.uploads or visit.ledger.imports):
        what_to_bring()
with st.container():
    imports(visit)
with st.container():
    experiments(visit)
live_sources(visit)
data_files(visit)
account(visit.who)
