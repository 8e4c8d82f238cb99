"""What the commands have in common: arguments, progress and output."""

import csv
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mmcore.errors import LeadlightError
from mmcore.progress import Progress
from mmcore.records import KINDS

if TYPE_CHECKING:
    from mmcore.workbench.sources import Loaded

_CHARACTERS_IN_MEMORY = 8_000_000
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class KindName(StrEnum):
    AD = "ad"
    ACCOUNT = "account"


SourceArgument = Annotated[Path, typer.Argument(help="A file, a folder, a ZIP or a case.")]
KindOption = Annotated[KindName | None, typer.Option(help="The kind of record; by default the columns say.")]
ModelOption = Annotated[
    str | None,
    typer.Option(help="A checkpoint folder or name; by default the case's active one, else the starter."),
]
OutOption = Annotated[Path | None, typer.Option(help="Write to this file instead of standard output.")]
PresetOption = Annotated[str, typer.Option(help="fast, accurate or paper.")]
DeviceOption = Annotated[str | None, typer.Option(help="cpu, cuda or mps; by default the best there is.")]
FineTuneOption = Annotated[
    bool,
    typer.Option("--fine-tune", help="Also train the pretrained encoders, as the papers do. Best on a GPU."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def load_source(source: Path, kind: KindName | None, *, spooled: bool = False) -> "Loaded":
    from mmcore.workbench.sources import load

    loaded = load(source, KINDS[kind] if kind else None, spooled=spooled)
    for problem in loaded.problems:
        say(problem, aside=True)
    return loaded


def require_writable(out: Path | None, source: Path) -> None:
    """Checked before the work, not after it."""
    if out and not out.parent.is_dir():
        raise LeadlightError(f"There is no folder {out.parent}.")
    if out and (out.is_dir() or out.resolve() == source.resolve()):
        raise LeadlightError(f"--out {out} must name a file other than the source.")


def write_table(header: Sequence[str], rows: Iterable[Iterable[object]], out: Path | None) -> None:
    """CSV in which no cell is a formula."""
    from mmcore.readers.own_export import defuse

    # Nothing is written until every row is there, so that a failure leaves no half table.
    with tempfile.SpooledTemporaryFile(_CHARACTERS_IN_MEMORY, "w+", encoding="utf-8", newline="") as text:
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(header)
        for row in rows:
            writer.writerow([defuse(printable(c)) if isinstance(c, str) else c for c in row])
        text.seek(0)
        with out.open("w", encoding="utf-8") if out else nullcontext(sys.stdout) as target:
            shutil.copyfileobj(text, target)


def printable(text: str) -> str:
    """Record text must not be able to steer the terminal."""
    return _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str, *, aside: bool = False) -> None:
    """Print a result, or with `aside` a remark to standard error."""
    print(printable(text), file=sys.stderr if aside else sys.stdout)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=1, allow_nan=False))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere one line a stage. Both go to standard error."""
    from rich import console, progress

    screen = console.Console(stderr=True)
    columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
    with progress.Progress(
        *columns, console=screen, transient=True, redirect_stdout=False, disable=not screen.is_terminal
    ) as bar:
        task = bar.add_task("", total=1.0)

        def report(stage: str, fraction: float) -> None:
            if not screen.is_terminal and stage != bar.tasks[0].description:
                say(stage, aside=True)
            bar.update(task, description=printable(stage), completed=fraction)

        yield report
