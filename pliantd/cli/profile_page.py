"""The profile as one page that needs no other file, no network and no script."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from pliantd.cli.learned import short_id
from pliantd.cli.terminal import printable
from pliantd.explaining import outcomes
from pliantd.explaining.report import Report
from pliantd.explaining.traits import DAYS, clock
from pliantd.scheduling import describe_span

_RECENT = 20
_CURVE_POINTS = 60


def render(report: Report) -> str:
    templates = Environment(
        loader=PackageLoader("pliantd.cli", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    curve = outcomes.learning_curve(report.choices)[-_CURVE_POINTS:]
    page = templates.get_template("profile_page.html").render(
        report=report,
        recent=report.choices[-_RECENT:][::-1],
        lines=[_polyline(shares) for shares in zip(*curve, strict=True)] if curve[1:] else [],
        first_plotted=len(report.choices) - len(curve) + 1,
        outcomes=outcomes,
        day_names=DAYS,
        clock=clock,
        describe_span=describe_span,
        short_id=short_id,
    )
    return printable(page)


def _polyline(shares: tuple[float, ...]) -> str:
    """Points in a square of 100 by 100."""
    step = 100 / (len(shares) - 1)
    return " ".join(f"{n * step:.1f},{100 - 100 * share:.0f}" for n, share in enumerate(shares))
