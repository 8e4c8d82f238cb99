"""The docs are held to the code."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
import torch
import typer

import mmcore
from mmcore.cli import app
from mmcore.models.card import Shape
from mmcore.models.config import preset
from mmcore.models.detector import Detector
from mmcore.records import ACCOUNT, AD
from tests.importing.samples import picture, screenshot, write, zipped
from tests.support.networks import toy_records

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md"))}
COMMANDS = {
    name: lines
    for name, page in sorted(PAGES.items())
    if (lines := re.findall(r"^leadlight (.+)$", page.read_text("utf-8"), re.MULTILINE))
}


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_lead_somewhere(name):
    page = PAGES[name]
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.+)$", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_every_command_is_listed_and_the_python_example_runs(capsys):
    text = PAGES["commands.md"].read_text("utf-8")
    assert [name for name in typer.main.get_command(app).commands if f"`{name} " not in text] == []
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1])
    assert re.search(r"a +0\.\d+ +1\n1 +b +0\.\d+ +0", capsys.readouterr().out)


def table(kind, count, seed):
    rows = [
        {kind.slots[0].name: r.texts[kind.slots[0].name], "label": r.label}
        for r in toy_records(kind, count, seed)
    ]
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """The files that the examples name."""
    folder = tmp_path_factory.mktemp("desk")
    ads = "id,text\na,Room to rent. Call 202-555-0143\nb,Sofa for sale. Call 202 555 0143\n"
    posts = "comment,account\nXanax bars for sale #xanax #lsd,ann\nBirthday cake #baking #cake,ben\n"
    instagram = [{"media": [{"uri": "media/1.png", "creation_timestamp": 1_773_403_200, "title": "Rolls"}]}]
    files = {
        "ads.csv": ads,
        "listings.csv": "Title,Details,Files\nSofa,Green and soft,tip.jpg\n",
        "posts.csv": posts,
        "export/posts.csv": posts,
        "saved-ads/one/ad.txt": "Bike for sale",
        "instagram.zip": zipped({"content/posts_1.json": json.dumps(instagram), "media/1.png": picture()}),
        "tip.png": screenshot("Van for hire"),
        "tip.jpg": picture(9, "JPEG"),
        "labelled.csv": table(ACCOUNT, 60, 0).to_csv(index=False),
        "train.csv": table(AD, 40, 1).to_csv(index=False),
        "test.csv": table(AD, 10, 2).to_csv(index=False),
    }
    write(folder, files)
    table(AD, 2, 3).to_excel(folder / "ads.xlsx", index=False, engine="xlsxwriter")
    mmcore.import_records(folder / "ads.csv", folder / "labelled.csv", case=folder / "my-case")
    return folder


@pytest.mark.parametrize("name", COMMANDS)
def test_the_documented_commands_run(name, desk, tiny, run, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(desk, tmp_path / "desk"))
    if name == "experiments.md":
        torch.save(Detector(preset("paper", ACCOUNT), Shape()).state_dict(), "model.pt")
    for line in COMMANDS[name]:
        words = shlex.split(line, comments=True)
        if "--scheduler" in words:  # test_cluster.py has one
            continue
        code, _, error = run(*words)
        assert code == 0, f"{line}: {error}"
        assert "--out" not in words or Path(words[words.index("--out") + 1]).exists()
