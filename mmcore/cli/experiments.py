"""The papers' experiments, and checkpoints from elsewhere."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from mmcore.cli.cases import CaseOption
from mmcore.cli.shared import (
    DeviceOption,
    FineTuneOption,
    KindName,
    KindOption,
    PresetOption,
    SourceArgument,
    load_source,
    progress_bar,
    say,
)
from mmcore.records import KINDS

commands = typer.Typer()


def _lines(file: Path | None) -> list[str]:
    from mmcore.readers.cells import decode

    return list(filter(None, map(str.strip, decode(file.read_bytes()).splitlines()))) if file else []


@commands.command()
def experiment(
    source: SourceArgument,
    out: Annotated[
        Path | None,
        typer.Option(help="A folder for the tables and checkpoints; an unfinished one is resumed."),
    ] = None,
    preset: PresetOption = "paper",
    only: Annotated[str, typer.Option(help="Tables or rows, such as table-5,bilinear.")] = "",
    seeds: Annotated[int, typer.Option(min=1, help="How often each row is trained.")] = 3,
    fine_tune: FineTuneOption = False,
    dev: Annotated[Path | None, typer.Option(help="The data set's own validation records.")] = None,
    test: Annotated[Path | None, typer.Option(help="The data set's own test records.")] = None,
    keywords: Annotated[
        Path | None, typer.Option(help="A file with one keyword a line; by default the case's.")
    ] = None,
    device: DeviceOption = None,
    kind: KindOption = None,
) -> None:
    """Run both papers' tables on labelled records."""
    from mmcore.workbench import experiments

    plan = experiments.Plan(preset, only.replace(",", " ").split(), seeds, fine_tune, _lines(keywords))
    loaded = load_source(source, kind)
    own_dev, own_test = (load_source(part, kind) if part else None for part in (dev, test))
    with tempfile.TemporaryDirectory() as scratch:
        folder = out or Path(scratch)
        with progress_bar() as progress:
            experiments.run_experiment(
                loaded,
                folder,
                source.name,
                plan,
                dev=own_dev,
                test=own_test,
                device=device,
                progress=progress,
            )
        say(f"Saved {out / experiments.REPORT}." if out else (folder / experiments.REPORT).read_text("utf-8"))


@commands.command()
def convert(
    file: Annotated[Path, typer.Argument(help="A state dict saved by torch.save.")],
    out: Annotated[Path, typer.Option(help="A new folder for the checkpoint.")],
    kind: Annotated[KindName, typer.Option()],
    preset: PresetOption = "paper",
    row: Annotated[
        str | None, typer.Option(help="One of the experiments' networks; by default the whole one.")
    ] = None,
    vocabulary: Annotated[Path | None, typer.Option(help="The word vectors' words, one a line.")] = None,
) -> None:
    """Make a checkpoint of a PyTorch state dict."""
    from mmcore.workbench import training

    with progress_bar() as progress:
        card = training.convert_state_dict(file, out, KINDS[kind], preset, row, _lines(vocabulary), progress)
    say(f"Saved {out}. {card.caveat}")


@commands.command()
def use(
    model: Annotated[str, typer.Argument(help="A checkpoint folder or name.")],
    folder: CaseOption,
) -> None:
    """Make a checkpoint the case's active one. One from elsewhere is copied into the case."""
    from mmcore.store.case import Case
    from mmcore.workbench import checkpoints

    with Case(folder) as case:
        say(f"The case now uses {checkpoints.use(case, model).credit}")


@commands.command()
def models(
    out: Annotated[Path, typer.Option(help="The folder to fill.")],
    preset: Annotated[str, typer.Option(help="Presets, such as fast,paper.")] = "fast",
) -> None:
    """Download pretrained encoders into a folder, for a machine with no network."""
    from mmcore.workbench import checkpoints

    with progress_bar() as progress:
        checkpoints.copy_encoders(preset.replace(",", " ").split(), out, progress)
    say(f"Saved {out}. On the other machine, set LEADLIGHT_ENCODERS to that folder.")
