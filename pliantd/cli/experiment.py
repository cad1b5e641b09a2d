"""`pliantd experiment`: the experiments of the 2005 PLIANT paper."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pliantd.cli.terminal import console, json_option, print_json, printable, say
from pliantd.errors import PliantError

if TYPE_CHECKING:
    from pliantd.evaluation.paper.protocol import Curves
    from pliantd.evaluation.paper.tables import Table

_NO_PLOTS = "the figures need matplotlib; install pliantd with its `plot` extra"


@click.command()
@click.option("--users", type=click.IntRange(1, 1000), default=50, help="Simulated users: 50.")
@click.option("--sessions", type=click.IntRange(1, 500), default=50, help="Requests each: 50.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Picks other users and weeks.")
@click.option("--jobs", type=click.IntRange(1, 256), help="Processes. Default: one a core.")
@click.option(
    "--figures",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="The folder for Figures 2 and 3. Default: the current one.",
)
@json_option
def command(
    users: int, sessions: int, seed: int, jobs: int | None, figures: Path | None, as_json: bool
) -> None:
    """Run the experiments of the PLIANT paper (Gervasio et al., IUI 2005) on simulated users.

    Prints its Tables 4 to 6, with the paper's values in brackets, and saves its Figures 2 and 3
    as pliant-figure-2.png and pliant-figure-3.png. Last, it compares pliantd's two learners on
    the same users. Needs no config.

    \b
    Example, for a quick look:
      pliantd experiment --users 4 --figures plots
    """
    folder = _figure_folder(figures)

    from rich.progress import track

    from pliantd.evaluation.paper.experiment import average, run_users
    from pliantd.evaluation.paper.tables import TABLES, results

    each_user = run_users(users, seed=seed, sessions=sessions, jobs=jobs)
    progress = track(each_user, "Simulating users", total=users, console=console(stderr=True))
    curves, regret = average(list(progress))
    if as_json:
        tables = {table.name: results(table, curves) for table in TABLES}
        run = {"users": users, "sessions": sessions, "seed": seed}
        print_json({**run, "tables": tables, "regret": regret})
    else:
        for table in TABLES:
            _print_table(table, results(table, curves))
        say("Regret of the best of five candidates (0: the best slot, 1: an average one)")
        for learner, value in regret.items():
            say(f" {learner:<12} {value:.3f}")
    if folder:
        _save_figures(curves, folder)


def _figure_folder(asked: Path | None) -> Path | None:
    """Settled first, so that nobody waits minutes to hear that it cannot be done."""
    if not find_spec("matplotlib"):
        if asked:
            raise PliantError(_NO_PLOTS)
        click.echo(f"Tables only: {_NO_PLOTS}.", err=True)
        return None
    folder = asked or Path()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unwritable(folder, error) from None
    return folder


def _save_figures(curves: "Curves", folder: Path) -> None:
    from pliantd.evaluation.paper.figures import save_figures

    try:
        paths = save_figures(curves, folder)
    except OSError as error:
        raise _unwritable(folder, error) from None
    click.echo(printable(f"Saved {' and '.join(map(str, paths))}"), err=True)


def _unwritable(folder: Path, error: OSError) -> PliantError:
    return PliantError(f"cannot write to {folder}: {error.strerror}; give --figures another folder")


def _print_table(table: "Table", rows: list[dict[str, Any]]) -> None:
    from rich import box
    from rich.table import Column, Table

    columns = (Column(name.replace("_", " "), justify="right") for name in table.metrics)
    grid = Table(*table.varied, *columns, box=box.SIMPLE_HEAD, padding=0)
    for row in rows:
        cells = (_cell(row["measured"][name], row["paper"].get(name)) for name in table.metrics)
        grid.add_row(*(str(row[name]) for name in table.varied), *cells)
    console().print(f"{table.name}: {table.caption}", grid, sep="\n")


def _cell(measured: float, paper: float | None) -> str:
    return f" {measured:.2f}" + ("" if paper is None else f" ({paper:.2f})")
