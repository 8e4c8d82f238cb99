"""Scoring, explaining, training and measuring."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from mmcore.cli.shared import (
    DeviceOption,
    FineTuneOption,
    JsonOption,
    KindOption,
    ModelOption,
    OutOption,
    PresetOption,
    SourceArgument,
    load_source,
    progress_bar,
    require_writable,
    say,
    say_json,
    write_table,
)

commands = typer.Typer()
_WORDS_SHOWN = 10


@commands.command()
def score(
    source: SourceArgument,
    model: ModelOption = None,
    out: OutOption = None,
    kind: KindOption = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Spread the encoding over this Dask cluster.")
    ] = None,
) -> None:
    """Give each record a review priority from 0 to 1, as CSV in input order."""
    from mmcore.workbench import scoring

    require_writable(out, source)

    def rows() -> Iterator[Iterable[object]]:
        with progress_bar() as progress:
            for result in scoring.score_source(
                load_source(source, kind, spooled=True), model, progress, scheduler
            ):
                yield result.row().values()

    write_table(scoring.COLUMNS, rows(), out)


@commands.command()
def explain(
    source: SourceArgument,
    record_id: Annotated[
        str | None, typer.Option("--id", help="The record, where there are several.")
    ] = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
    kind: KindOption = None,
) -> None:
    """Show which slots, words and picture regions drove one record's score."""
    from mmcore.workbench import scoring

    with progress_bar() as progress:
        found = scoring.explain_source(load_source(source, kind, spooled=True), record_id, model, progress)
    if as_json:
        return say_json(found)
    priority = "none" if found["score"] is None else f"{found['score']:.3f}"
    say(f"Review priority: {priority}{' (flagged)' * found['flagged']}. {found['note']}\n{found['model']}")
    for slot, share in found["slots"].items():
        say(f"{share:7.0%}  {slot}")
    for word in sorted(found["words"], key=lambda word: -abs(word["weight"]))[:_WORDS_SHOWN]:
        say(f"{word['weight']:+7.3f}  {word['slot']}: {word['text']}")
    for image in found["images"]:
        say(f"{image['weight']:+7.3f}  {image['slot']}: photo {image['index'] + 1}")


@commands.command()
def train(
    source: SourceArgument,
    out: Annotated[Path, typer.Option(help="A new folder for the checkpoint.")],
    preset: PresetOption = "fast",
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    device: DeviceOption = None,
    fine_tune: FineTuneOption = False,
    from_starter: Annotated[
        bool, typer.Option("--from-starter", help="Adjust the starter instead of starting afresh.")
    ] = False,
    text_encoder: Annotated[
        str | None, typer.Option(help="A folder or hub name, in place of the preset's.")
    ] = None,
    image_encoder: Annotated[str | None, typer.Option(help="Likewise, of a timm or SigLIP model.")] = None,
    kind: KindOption = None,
) -> None:
    """Train a checkpoint on labelled records."""
    from mmcore.workbench import training

    loaded = load_source(source, kind)
    with progress_bar() as progress:
        if from_starter:
            card = training.retrain_source(loaded, out, source.name, seed, progress)
        else:
            options = training.Options(preset, seed, device, text_encoder, image_encoder, fine_tune)
            card = training.train_source(loaded, out, source.name, options, progress)
    say(f"Saved {out}. {card.caveat}")
    for name, estimate in card.metrics.items():
        _say_metric(name, estimate.value, estimate.low, estimate.high)


@commands.command()
def evaluate(
    source: SourceArgument, model: ModelOption = None, as_json: JsonOption = False, kind: KindOption = None
) -> None:
    """Measure a checkpoint against labelled records, with 95% intervals."""
    from mmcore.workbench import scoring

    with progress_bar() as progress:
        found = scoring.evaluate_source(load_source(source, kind), model, progress)
    if found["note"]:
        say(found["note"], aside=True)
    if as_json:
        return say_json(found)
    say(f"{found['model']}\n{found['records']:,} labelled records, {found['unscored']:,} without a score.")
    for name, interval in found["intervals"].items():
        _say_metric(name, found[name], *interval)


def _say_metric(name: str, value: float, low: float, high: float) -> None:
    say(f"{name.replace('_', ' '):18} {value:.3f}  ({low:.3f} to {high:.3f})")
