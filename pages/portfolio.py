"""Portfolio: what needs me today?"""

from typing import Any

import streamlit as st

from core import wording
from core.present import tables
from core.present.charts import portfolio as charts
from core.present.labels import LABELS, VERDICTS
from pages.parts import news
from pages.parts.address import publish, recall, went_back_from
from pages.parts.frame import LOOKS, experiment_table, heading, open_experiment, settings_button, show
from pages.parts.navigation import enter
from pages.parts.share import share_button
from pages.parts.state import board
from pages.parts.uploads import uploader

PAGE = 100
UNFILTERED = {"verdict": None, "search": "", "owner": None, "sort": next(iter(tables.ORDERS))}

enter()
data = board()
actions = heading("Portfolio", data)
decided = data.experiments["experiment"].isin(data.decisions()["experiment"])
queue = data.experiments[~decided]
st.subheader(tables.headline(queue), anchor=False)
with st.container():
    news.left_out(data)
    news.what_changed(data)

labels = {
    code: f":{LOOKS[code][0]}[:material/{LOOKS[code][1]}:] {LABELS[code]} **{count:,}**"
    for code, count in queue["verdict"].value_counts().reindex(list(VERDICTS)).dropna().astype(int).items()
}
if decided.any():
    labels["decided"] = f":material/gavel: Decided **{decided.sum():,}**"
owners = sorted(data.experiments["owner"].dropna().unique())
for name, options in {"verdict": labels, "search": None, "owner": owners, "sort": tables.ORDERS}.items():
    recall(name, options)
    if went_back_from(name):
        st.session_state[name] = UNFILTERED[name]
kept: dict[str, Any] = {"label_visibility": "collapsed", "persist_state": "session"}
verdict = st.pills("Verdict", labels, format_func=labels.__getitem__, key="verdict", size="large", wrap=True, **kept)
with st.container(horizontal=True):
    search = st.text_input("Search", key="search", type="search", live=True, placeholder="Search experiments", **kept)
    owner = (
        st.selectbox("Owner", owners, None, key="owner", placeholder="Any owner", width=170, **kept) if owners else None
    )
    order = st.selectbox("Sort", tables.ORDERS, key="sort", width=190, icon=":material/sort:", **kept)
publish(verdict=verdict, search=search, owner=owner, sort=order if order != UNFILTERED["sort"] else None)

shown = data.found(search)
shown = shown[decided[shown.index] == (verdict == "decided")]
if verdict in VERDICTS:
    shown = shown[shown["verdict"] == verdict]
if owner:
    shown = shown[shown["owner"] == owner]
shown = tables.ORDERS[order](shown)

with actions:
    closing = f"upload {st.session_state.get('batches')}"  # a new key closes it after each upload
    with st.popover("Upload", icon=":material/upload:", type="primary" if data.is_sample else "secondary", key=closing):
        uploader()
    if len(shown):
        share_button(lambda: data.results.only(*shown["experiment"]), wording.plural(len(shown), "experiment"))
    settings_button()

if shown.empty:
    st.info("No experiment matches these filters." if len(queue) or verdict else "Every experiment has been decided.")
    st.button("Clear the filters", on_click=st.session_state.update, args=[UNFILTERED])
    st.stop()
with st.container():
    meaning = VERDICTS[verdict][1] if verdict in VERDICTS else ""
    st.caption(f"{meaning} Lift is that of the best variant other than control. Click a row to see why.")
    if verdict == "check_data":
        news.splits_to_confirm(data, shown)

listing, start = st.container(), 0
if len(shown) > PAGE:
    with st.container(horizontal=True, vertical_alignment="center"):
        start = PAGE * (st.pagination(-(-len(shown) // PAGE), key=f"page {verdict} {search} {owner} {order}") - 1)
        st.caption(f"{start + 1:,} to {min(start + PAGE, len(shown)):,} of {len(shown):,}")
page = shown.iloc[start : start + PAGE]
with listing:
    experiment_table(
        tables.portfolio(page),
        page["experiment"],
        "portfolio",
        "Experiments, with each one's verdict and lift",
        height="content" if len(page) <= 12 else 460,
        sort=lambda column: st.session_state.update(sort=tables.ORDER_OF.get(column, order)),
    )

if figure := charts.lifts(page):
    plotted = charts.plotted(page)
    first = f"The first {len(plotted)} above. " if len(plotted) < len(shown) else ""
    diamonds = " A diamond is the lift to expect." if plotted["realistic_lift"].notna().any() else ""
    with st.card("Lift of each experiment's best variant"):
        st.caption(f"{first}A bar that crosses zero could still go either way.{diamonds} Click a mark to open it.")
        picked = show(figure, key="lifts", on_select="rerun", selection_mode="picked")["selection"]["picked"]
    if picked:
        open_experiment(plotted["experiment"].iloc[picked[0]["row"]])
