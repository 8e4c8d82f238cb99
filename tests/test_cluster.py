"""A real Dask scheduler with two workers on loopback."""

import os
import signal
import socket
from dataclasses import replace

import pytest
from distributed import Client, LocalCluster

from mmcore.errors import LeadlightError
from mmcore.models import inference
from mmcore.records import ACCOUNT, Photo
from mmcore.workbench import cluster, scoring
from mmcore.workbench.sources import Loaded
from tests.support.networks import toy_records


@pytest.fixture(scope="module")
def two_workers():
    options = {
        "host": "127.0.0.1",
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options, silence_logs=50) as local, Client(local, set_as_default=False) as client:
        yield client


def test_killing_a_worker_half_way_loses_and_doubles_no_record(two_workers, monkeypatch):
    posts = toy_records(ACCOUNT, 150)
    posts[3] = replace(posts[3], photos={"post_image": (Photo.from_bytes("torn.png", b"\x89PNG"),)})
    loaded = Loaded([*posts, posts[0]], [])
    expected = [result.row() for result in scoring.score_source(loaded)]
    workers, killed = list(two_workers.run(os.getpid).values()), []

    def progress(stage, fraction):
        if stage == "Looking at photos" and fraction > 0.3 and not killed:
            killed.append(workers[0])
            os.kill(workers[0], getattr(signal, "SIGKILL", signal.SIGTERM))

    monkeypatch.setattr(inference, "_cores", None)  # so nothing can be encoded here
    monkeypatch.setattr(cluster, "_PHOTOS_A_TASK", 8)
    found = [
        each.row() for each in scoring.score_source(loaded, None, progress, two_workers.scheduler.address)
    ]
    assert killed and killed[0] not in two_workers.run(os.getpid).values()
    assert [row.pop("score") for row in found] == pytest.approx(
        [row.pop("score") for row in expected], abs=2e-6
    )
    assert found == expected and "torn.png" in found[3]["note"]


def test_the_command_gives_the_same_table(run, two_workers, tmp_path):
    (table := tmp_path / "posts.csv").write_text(
        "id,comment\na,Xanax bars in stock\nb,One year sober today\n"
    )
    assert run("score", table, "--scheduler", two_workers.scheduler.address)[:2] == run("score", table)[:2]


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("tcp://example.com:8786", "unencrypted"),
        ("example.com:8786", "unencrypted"),
        ("localhost", "not a scheduler's address"),
        ("tcp://localhost:port", "not a scheduler's address"),
    ],
)
def test_an_unsafe_or_mistyped_address_is_refused_before_any_connection(address, message, monkeypatch):
    monkeypatch.setattr("distributed.Client", None)
    with pytest.raises(LeadlightError, match=message), cluster.connected(address):
        pass


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with (
            pytest.raises(LeadlightError, match="cannot be reached"),
            cluster.connected(f"127.0.0.1:{unused.getsockname()[1]}"),
        ):
            pass
