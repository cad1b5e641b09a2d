"""The backtest on real calendars, from their times alone and with their titles.

python -m benchmarks.calendars A.csv B.csv

Few calendars say in which order their meetings were made, and one guess at it can flatter either
learner. So each is replayed in several orders.
"""

import re
from dataclasses import replace
from pathlib import Path
from statistics import fmean, geometric_mean

import click

from pliantd import Event
from pliantd.config import find_zone
from pliantd.evaluation.backtest import backtest, weeks_of
from pliantd.evaluation.diary import read_diary

UTC = find_zone("UTC")
CLOCK_TIME = re.compile(r"\d\d?[:.h]\d\d|\b\d\d?h\b")  # in a title, it would give the answer away


def replayed(events: list[Event], shuffles: int) -> list[dict[str, float]]:
    weeks = (week for seed in range(shuffles) for week in weeks_of(events, UTC, seed))
    return [hits for week in backtest(list(weeks), UTC) for hits in week]


@click.command()
@click.argument("diaries", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--shuffles", default=10, show_default=True)
def main(diaries: tuple[Path, ...], shuffles: int) -> None:
    """The share in the top five for each CSV file, and the ratio to the 2005 learner's."""
    ratios: dict[str, list[float]] = {}
    for path in diaries:
        events = read_diary(path.read_text(encoding="utf-8"), UTC)
        variants = {"times": [replace(event, title="") for event in events]}
        if any(event.title for event in events):
            variants["titles"] = [replace(e, title=CLOCK_TIME.sub(" ", e.title)) for e in events]
        for name, variant in variants.items():
            hits = replayed(variant, shuffles)
            chance, theirs, ours = (
                fmean(each[method] for each in hits)
                for method in ("random", "pliant-2005", "default")
            )
            ratios.setdefault(name, []).append(ours / theirs)
            click.echo(
                f"{path.stem:<24}{name:<7}{len(hits) // shuffles:>6} meetings  random {chance:.1%}"
                f"  2005 {theirs:.1%}  default {ours:.1%}  {ours / theirs:.2f}x"
            )
    for name, each in ratios.items():
        click.echo(f"Geometric mean of {len(each)}, {name}: {geometric_mean(each):.2f}x")


if __name__ == "__main__":
    main()
