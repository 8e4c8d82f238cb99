import io
import json
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import mmcore
from mmcore.analysis import graphs
from mmcore.cli import app
from mmcore.records import ACCOUNT
from mmcore.store import records
from mmcore.workbench import communities, jobs
from tests.support.posts import TOPICS, post, tagged, topic_posts


def groups(posts, without=()):
    listed = communities.of_records(posts).summary()["communities"]
    return {frozenset(each["hashtags"]) - set(without) for each in listed} - {frozenset()}


def test_planted_topics_are_found_and_counted():
    posts = topic_posts()
    assert groups(posts) == set(map(frozenset, TOPICS))
    for community in communities.of_records(posts).summary()["communities"]:
        words = [set(record.texts["comment"].replace("#", "").split()) for record in posts]
        assert community["posts"] == sum(bool(each & set(community["hashtags"])) for each in words)
        assert community["hashtags"] == {
            tag: sum(tag in each for each in words) for tag in community["hashtags"]
        }


@pytest.mark.parametrize("account", ["spammer", ""])
def test_a_block_pasted_a_hundred_times_changes_nothing(account):
    block = tagged(tag for topic in TOPICS for tag in topic[:3])
    assert groups(topic_posts() + [post(f"s{n}", block, account) for n in range(100)]) == groups(
        topic_posts()
    )


def test_a_block_pasted_with_variations_changes_nothing():
    rng, pool = random.Random(0), [tag for topic in TOPICS for tag in topic]
    pasted = [post(f"s{n}", tagged(rng.sample(pool, 9)), "spammer") for n in range(100)]
    assert groups(topic_posts() + pasted) == groups(topic_posts())


def test_hub_tags_neither_join_topics_nor_name_them():
    posts = topic_posts(extra="#fyp #viral")
    assert groups(posts, without=("fyp", "viral")) == groups(topic_posts())
    assert not any("fyp" in name or "viral" in name for name in communities.of_records(posts).names)


def test_weights_and_names():
    posts = [
        post(1, "#homecooking #b #c", "ann"),
        post(2, "#homecooking #b", "Ann"),
        post(3, "#homecooking #c"),
    ]
    found = communities.of_records(posts)
    weights = {
        frozenset(ends): weight for *ends, weight in found.graph(found.measures()).edges(data="weight")
    }
    pairs = ("b", "c"), ("homecooking", "b"), ("homecooking", "c")
    assert [weights[frozenset(pair)] for pair in pairs] == [0.5, 1, 1.5]
    assert found.names == ["home cooking, c, b"]


@settings(max_examples=10)
@given(st.randoms(use_true_random=False))
def test_row_order_changes_nothing_even_on_a_ring(rng):
    ring = [post(n, f"#t{n} #t{(n + 1) % 12}") for n in range(12)]
    assert communities.of_records(rng.sample(ring, 12)).summary() == communities.of_records(ring).summary()


@settings(max_examples=25)
@given(st.integers(2, 30), st.floats(0.05, 0.5), st.integers(0, 99))
def test_measures_are_those_of_networkx(nodes, density, seed):
    graph = nx.gnp_random_graph(nodes, density, seed)
    ties = nx.to_scipy_sparse_array(graph, dtype=float)
    assert graphs.betweenness(ties) == pytest.approx(list(nx.betweenness_centrality(graph).values()))
    assert graphs.clustering(ties) == pytest.approx(list(nx.clustering(graph).values()))
    numbers, modularity = graphs.partition(ties)
    if graph.edges:
        parts = [np.flatnonzero(numbers == number).tolist() for number in set(numbers)]
        assert modularity == pytest.approx(nx.community.modularity(graph, parts))
        assert (
            modularity
            >= nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=0)) - 1e-9
        )


def test_the_karate_club_reaches_its_known_best():
    ties = nx.to_scipy_sparse_array(nx.karate_club_graph(), weight=None, dtype=float)
    assert graphs.partition(ties)[1] == pytest.approx(0.4198, abs=1e-4)


def test_similar_tags_need_never_meet():
    found = communities.of_records([post(1, "#old #a #b"), post(2, "#new #a #b"), post(3, "#x #y")])
    assert found.similar_to("old", 1).to_dict() == pytest.approx({"new": 1})


def test_command_api_and_gexf_agree(tmp_path):
    table = pd.DataFrame(
        {"comment": ["#東京 #tea", "#tea #cake", "#alone", "no tags"], "account": list("abcd")}
    )
    table.to_csv(tmp_path / "posts.csv", index=False)
    arguments = ["communities", str(tmp_path / "posts.csv"), "--json", "--gexf", str(tmp_path / "g.gexf")]
    assert (
        json.loads(CliRunner().invoke(app, arguments).stdout)
        == mmcore.communities(table)
        == {
            "modularity": 0,
            "communities": [
                {"name": "tea, cake, 東京", "posts": 2, "hashtags": {"tea": 2, "cake": 1, "東京": 1}},
                {"name": "alone", "posts": 1, "hashtags": {"alone": 1}},
            ],
        }
    )
    graph = nx.read_gexf(io.BytesIO((tmp_path / "g.gexf").read_bytes()))
    assert nx.utils.edges_equal(graph.edges, mmcore.hashtag_graph(table).edges)
    assert (graph.nodes["tea"]["betweenness"], graph.nodes["tea"]["posts"]) == (pytest.approx(1 / 3), 2)


def test_no_tags_is_an_empty_answer(case):
    assert mmcore.communities(pd.DataFrame({"comment": ["plain"]})) == {"modularity": 0, "communities": []}
    assert communities.survey(case, ACCOUNT).found.names == []
    assert communities.survey(case, ACCOUNT).found.homes().empty


def test_a_survey_follows_the_case_and_a_large_one_is_a_job(case, monkeypatch):
    records.add(case, posts := topic_posts())
    assert communities.survey(case, ACCOUNT).found.summary() == communities.of_records(posts).summary()
    homes = communities.survey(case, ACCOUNT).found.homes()
    assert {homes[record.key] for record in posts[::3]} == {homes[posts[0].key]} != {homes[posts[1].key]}

    started = []
    monkeypatch.setattr(
        jobs, "start", lambda case, task, title, **arguments: started.append((task, arguments))
    )
    monkeypatch.setattr(communities, "_SURVEYED_AT_ONCE", 10)
    records.add(case, [post("late", "#late")])
    assert not communities.survey(case, ACCOUNT).is_current
    assert started == [("survey_tags", {"kind": "account"})]
