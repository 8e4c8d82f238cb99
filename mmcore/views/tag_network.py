"""The network of tags, and what its measures say about each."""

import streamlit as st

from mmcore.analysis.hashtags.network import lay_out
from mmcore.views import tag_charts
from mmcore.views.charts import clicked
from mmcore.views.shell import plain
from mmcore.views.tables import picked_row
from mmcore.views.tag_scene import Scene
from mmcore.workbench import communities

_ALL = "All communities"
_COLUMNS = {
    "tag": "Hashtag",
    "posts": "Posts",
    "accounts": "Accounts",
    "community": "Community",
    "betweenness": st.column_config.NumberColumn(
        "Bridge (betweenness)",
        format="%.4f",
        help="The share of shortest paths between other tags that pass through it.",
    ),
    "clustering": st.column_config.NumberColumn(
        "Close-knit (clustering)",
        format="%.2f",
        help="The share of its companions that are also used with each other.",
    ),
}


def network(scene: Scene) -> None:
    found = scene.survey.found
    table = scene.counts.join(scene.survey.details[["betweenness", "clustering"]])
    numbers = found.tags["community"][table.index].to_numpy()
    table = table.assign(tag=table.index, community=found.titles[numbers])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.selectbox("Community", [_ALL, *found.titles[sorted(set(numbers))]], width=420)
        most = st.number_input("Most used tags drawn", 10, 200, 60, 10, width=200)
        st.download_button(
            "Graph for Gephi",
            lambda: communities.gexf(found, scene.survey.details),
            "hashtags.gexf",
            icon=":material/download:",
            help="The whole case's graph as GEXF, whatever the filters.",
        )
    table = table if title == _ALL else table[table["community"] == title]
    table = table.sort_values(["accounts", "posts"], ascending=False, kind="stable")
    figure = scene.once(
        "network",
        lambda: tag_charts.network(*lay_out(found, table.head(most)), found.titles.tolist()),
        title,
        most,
    )
    tags = clicked(figure, "network", config={})
    st.caption("Lines join each tag to the three that it is used with most. Click a tag to see its posts.")
    for tag in tags[:1]:
        _tag_panel(scene, tag, "clicked")
    st.subheader("Every tag")
    st.caption(
        f"The measures are of the whole case. Its modularity is {found.modularity:.2f}: "
        "0 would mean no communities at all, and above 0.3 they are distinct."
    )
    if tag := picked_row(table[list(_COLUMNS)], table.index, "tags", column_config=_COLUMNS):
        _tag_panel(scene, tag, "listed")


def _tag_panel(scene: Scene, tag: str, key: str) -> None:
    similar = scene.survey.found.similar_to(tag)
    left, right = st.columns([3, 1], gap="medium")
    with right:
        st.markdown(f"**Used much like {plain(f'#{tag}')}**")
        table = similar.to_frame("Alike").assign(Hashtag=similar.index)[["Hashtag", "Alike"]]
        short = {"Alike": st.column_config.NumberColumn(format="%.2f")}
        shown = picked_row(table, table.index, f"similar_{key}", column_config=short) or tag
    with left:
        scene.show(scene.posts.carrying([shown]), f"#{shown}", key)
