"""The paper's Figures 2 and 3. Needs matplotlib."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pliantd.evaluation.paper.protocol import METRICS, Curves
from pliantd.evaluation.paper.tables import FEEDBACK_TABLE, SCHEMES_TABLE, SESSIONS_A_POINT
from pliantd.learning.learner import Floats

_DASHES = {5: ":", 10: "--", 25: "-"}
_COLOURS = {"present": "C0", "candidate": "C1", "rank": "C2"}


def save_figures(curves: Curves, folder: Path) -> list[Path]:
    paths = []
    for number, draw in ((2, _draw_schemes), (3, _draw_feedback)):
        figure = Figure(figsize=(7, 3.6), dpi=100, layout="constrained")
        axes = figure.add_subplot(xlabel="session")
        axes.spines[["top", "right"]].set_visible(False)
        draw(axes, curves)
        figure.legend(loc="outside right center", frameon=False)
        paths.append(folder / f"pliant-figure-{number}.png")
        figure.savefig(paths[-1])
    return paths


def _draw_schemes(axes: Axes, curves: Curves) -> None:
    axes.set(title="Selection schemes, 3 meetings a week", ylabel="average rank of the five shown")
    conditions = [row.condition for row in SCHEMES_TABLE.rows]
    for index, condition in enumerate(c for c in conditions if c.feedback == "present"):
        family, seeded = divmod(index, 2)
        points = _points(curves[condition], "average_rank")
        axes.plot(*points, f"C{family}.{'-' if seeded else '--'}", label=condition.scheme)
    axes.set_ylim(bottom=0)


def _draw_feedback(axes: Axes, curves: Curves) -> None:
    axes.set(title="Feedback, 9 meetings a week", ylabel="distance from the true weights")
    axes.ticklabel_format(useOffset=False)
    for condition in (row.condition for row in FEEDBACK_TABLE.rows):
        style = f"{_COLOURS[condition.feedback]}.{_DASHES[condition.shown]}"
        label = f"{condition.feedback}, {condition.shown} shown"
        axes.plot(*_points(curves[condition], "distance"), style, label=label)


def _points(curve: Floats, metric: str) -> tuple[list[int], list[float]]:
    """The last session of each group, and the group's mean."""
    cuts = range(SESSIONS_A_POINT, len(curve), SESSIONS_A_POINT)
    groups = np.split(curve[:, METRICS.index(metric)], cuts)
    return [*cuts, len(curve)], [float(group.mean()) for group in groups]
