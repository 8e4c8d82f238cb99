import os
import sys

import pytest
from huggingface_hub import constants
from hypothesis import settings

from mmcore import cli
from mmcore.store.case import Case

pytest_plugins = ["tests.support.browser", "tests.support.networks"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_graphs(tmp_path_factory):
    """So that the tiny encoders' graphs stay out of the user's cache."""
    constants.HF_ASSETS_CACHE = os.environ["HF_ASSETS_CACHE"] = str(tmp_path_factory.mktemp("graphs"))


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LEADLIGHT_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def own_main(monkeypatch):
    """AppTest leaves its script as `__main__`, which every child of multiprocessing would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture
def case(tmp_path):
    with Case(tmp_path / "case", create=True) as opened:
        yield opened


@pytest.fixture
def run(monkeypatch, capsys):
    """The command line: gives the exit code, the output and the error output."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["leadlight", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run
