import pandas as pd
import streamlit as st

from core.reading.cells import unique_names
from core.wording import plural
from pages.parts.frame import heading
from pages.parts.navigation import enter
from pages.parts.state import settings_in_address
from pages.parts.team import shared_data
from pages.parts.text import inert
from pages.parts.upload_card import problem_table, upload_card
from pages.parts.uploads import add, refused, uploaded, uploader, uploads

EXAMPLE = pd.DataFrame(
    [
        ("Checkout button", "control", 12480, 611),
        ("Checkout button", "green", 12391, 702),
        ("Pricing page", "control", 8020, 240),
        ("Pricing page", "annual first", 7985, 251),
    ],
    columns=["experiment", "variant", "visitors", "conversions"],
)


@st.dialog("Paste cells", width="medium")
def paste() -> None:
    with st.form("paste", border=False):
        cells = st.text_area("Copy the cells from a spreadsheet, with their headings, and paste them here", height=220)
        name = st.text_input("Name", "Pasted cells", max_chars=80).strip() or "Pasted cells"
        if st.form_submit_button("Read the cells", type="primary"):
            add([(unique_names([*(upload.name for upload in uploads()), name])[-1], cells.encode())])
            st.rerun()


enter()
with heading("Data"):
    if st.button("Paste cells", icon=":material/content_paste:"):
        paste()
    template = EXAMPLE.to_csv(index=False)
    st.download_button("Template", template, "template.csv", "text/csv", on_click="ignore", icon=":material/download:")

ready = uploaded().table["experiment"].nunique()
with st.container(horizontal=True, vertical_alignment="center"):
    if ready:
        st.subheader(f"{plural(ready, 'experiment')} ready.", anchor=False, width="content")
        if st.button("Open the Portfolio", type="primary", icon=":material/arrow_forward:", icon_position="right"):
            st.switch_page("pages/portfolio.py", query_params=settings_in_address())
    elif waiting := sum(bool(upload.reading.questions) for upload in uploads()):
        st.subheader(f"{plural(waiting, 'file')} waiting for your answer.", anchor=False)
    else:
        st.subheader("Bring the export you already have.", anchor=False)
with st.container():
    uploader(stay=True)
    for upload in refused():
        for problem in upload.counts.problems.head(3).itertuples():
            sentence = f"**{inert(problem.file)} was not read.** {inert(problem.problem)} {inert(problem.fix)}"
            st.error(sentence, icon=":material/error:")

with st.container():
    own = {note for upload in uploads() for note in upload.counts.notes}
    for note in [note for note in dict.fromkeys(uploaded().notes) if note not in own][:5]:  # what one did to another
        st.info(inert(note), icon=":material/update:")

with st.container():
    for position, upload in enumerate(reversed(uploads())):
        upload_card(upload, newest=position == 0)

problems = uploaded().problems
problems = problems[problems["question"].isna()]  # each card asks its own questions
with st.container():
    if len(problems):
        lost = problems.loc[problems["left_out"], "experiment"].nunique()
        st.subheader(plural(len(problems), "problem"), anchor=False)
        cost = f"{plural(lost, 'experiment')} left out." if lost else "No experiment was left out."
        st.markdown(f"{cost} To fix a problem, change the file and upload it again.")
        problem_table(problems)
    elif not uploads():
        table, tools = st.columns(2, gap="large")
        with table:
            st.markdown("**The simplest file** has a row for each variant. The headings can be your own.")
            st.dataframe(EXAMPLE, hide_index=True, alt="An example of a file with two experiments")
        tools.markdown(
            "**These are read as they are, too**\n"
            "- Exports of Google Ads, GA4, Meta Ads, Optimizely, GrowthBook, Statsig, PostHog, "
            "Amplitude and Mailchimp\n"
            "- One row a person, or one row a day\n"
            "- Variants side by side, or a file or sheet for each\n"
            "- Revenue and other outcomes beside conversions\n"
            "- Pivot tables, with their titles and totals"
        )

shared_data()
