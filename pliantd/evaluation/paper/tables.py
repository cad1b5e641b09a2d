"""The paper's Tables 4 to 6: which condition each row is, and the values printed there."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from pliantd.evaluation.paper.protocol import METRICS, Condition, Curves, Feedback
from pliantd.learning.schemes import SCHEMES

SESSIONS_A_POINT = 5  # the paper averages each value over so many sessions

When = Literal["start", "end"]


@dataclass(frozen=True, slots=True)
class Row:
    condition: Condition
    paper: dict[str, float] = field(default_factory=dict)
    when: When = "end"


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    caption: str
    varied: tuple[str, ...]
    metrics: tuple[str, ...]
    rows: tuple[Row, ...]


# Distance and Spearman when the user keeps the best shown, then the best of all.
_TABLE_4 = {
    "random": ((47.01, 0.82), (47.04, 0.76)),
    "random+best": ((47.14, 0.75), (47.00, 0.78)),
    "max-diversity": ((47.07, 0.80), (47.02, 0.77)),
    "max-diversity+best": ((47.16, 0.75), (47.00, 0.78)),
    "max-novelty": ((47.13, 0.77), (47.08, 0.73)),
    "max-novelty+best": ((47.21, 0.70), (47.01, 0.77)),
    "epsilon-greedy": ((47.13, 0.72), (46.99, 0.76)),
    "best-n": ((47.12, 0.68), (46.98, 0.77)),
}
# Distance, Spearman, average rank and best rank at the start, then at the end.
_TABLE_5 = {
    "none": ((47.38, 0.35, 18.38, 9.41), (46.86, 0.70, 4.82, 0.31)),
    "some": ((45.63, 0.74, 7.16, 1.76), (45.39, 0.81, 3.73, 0.24)),
    "many": ((45.04, 0.80, 5.92, 1.09), (44.85, 0.85, 3.58, 0.18)),
}
# Distance and Spearman with 5, 10 and 25 shown.
_TABLE_6: dict[Feedback, tuple[tuple[float, float], ...]] = {
    "present": ((47.03, 0.70), (46.89, 0.75), (46.82, 0.78)),
    "candidate": ((46.86, 0.74), (46.80, 0.78), (46.78, 0.79)),
    "rank": ((46.94, 0.76), (46.62, 0.88), (46.32, 0.96)),
}
_PICKS: tuple[Feedback, ...] = ("present", "candidate")
_WHENS: tuple[When, ...] = ("start", "end")
_OF_PROFILE = ("spearman", "distance", "cosine")


def _printed(values: tuple[float, ...]) -> dict[str, float]:
    return dict(zip(("distance", "spearman", "average_rank", "best_rank"), values, strict=False))


SCHEMES_TABLE = Table(
    "Table 4",
    "selection schemes (3 meetings a week, 5 shown)",
    ("feedback", "scheme"),
    _OF_PROFILE,
    tuple(
        Row(Condition("light", scheme, feedback=feedback), _printed(values[half]))
        for half, feedback in enumerate(_PICKS)
        for scheme, values in _TABLE_4.items()
    ),
)
STATED_TABLE = Table(
    "Table 5",
    "stated preferences (9 meetings a week, best-n, 5 shown)",
    ("stated", "when"),
    (*_OF_PROFILE, "average_rank", "best_rank"),
    tuple(
        Row(Condition(stated=stated), _printed(values), when)
        for stated, both in _TABLE_5.items()
        for when, values in zip(_WHENS, both, strict=True)
    ),
)
FEEDBACK_TABLE = Table(
    "Table 6",
    "feedback (9 meetings a week, best-n)",
    ("feedback", "shown"),
    _OF_PROFILE,
    tuple(
        Row(Condition(shown=shown, feedback=feedback), _printed(values))
        for feedback, each in _TABLE_6.items()
        for shown, values in zip((5, 10, 25), each, strict=True)
    ),
)
COMMITMENT_TABLE = Table(
    "Fuller weeks",
    "9 and 18 meetings, 5 shown; the paper prints no values",
    ("commitment", "scheme"),
    ("spearman", "cosine", "average_rank", "best_rank"),
    tuple(Row(Condition(level, scheme)) for level in ("moderate", "heavy") for scheme in SCHEMES),
)
TABLES = (SCHEMES_TABLE, STATED_TABLE, FEEDBACK_TABLE, COMMITMENT_TABLE)
CONDITIONS = tuple(dict.fromkeys(row.condition for table in TABLES for row in table.rows))


def results(table: Table, curves: Curves) -> list[dict[str, Any]]:
    """Each row as plain values: its condition, what was measured and what the paper printed."""
    rows = []
    for row in table.rows:
        curve = curves[row.condition]
        sessions = curve[:SESSIONS_A_POINT] if row.when == "start" else curve[-SESSIONS_A_POINT:]
        measured = dict(zip(METRICS, sessions.mean(axis=0).round(4).tolist(), strict=True))
        rows.append(
            {**asdict(row.condition), "when": row.when, "measured": measured, "paper": row.paper}
        )
    return rows
