"""The `leadlight` command. Commands import their work when they run, so that `--help` is quick."""

import sys

import typer

from mmcore.cli import cases, experiments, links, models, patterns, review, serve
from mmcore.cli.shared import say
from mmcore.settings import collect_garbage_rarely
from mmcore.store import faults

app = typer.Typer(
    help="Rank ads and social-media accounts for review, and see why. A score is a lead, never a finding.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (serve, cases, models, review, links, patterns, experiments):
    app.add_typer(group.commands)


@app.callback(invoke_without_command=True)
def open_app_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        serve.serve()


def main() -> None:
    collect_garbage_rarely()
    # Windows would otherwise write redirected output in a code page that lacks most letters.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app()
    except Exception as error:
        say(faults.report(error), aside=True)
        sys.exit(1)
