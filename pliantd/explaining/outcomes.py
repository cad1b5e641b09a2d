"""How well the suggestions have served, from the ranks of the picks alone."""

from collections.abc import Sequence

from pliantd.model import Choice

CURVE_WINDOW = 10


def outcome(choice: Choice) -> str:
    return f"suggestion {choice.shown_rank}" if choice.shown_rank else "your own time"


def first_kept(choices: Sequence[Choice]) -> int:
    return sum(choice.shown_rank == 1 for choice in choices)


def any_kept(choices: Sequence[Choice]) -> int:
    return sum(choice.shown_rank is not None for choice in choices)


def learning_curve(choices: Sequence[Choice]) -> list[tuple[float, float]]:
    """After each choice: in what share of the last few was the first suggestion kept, and any."""
    windows = (choices[max(end - CURVE_WINDOW, 0) : end] for end in range(1, len(choices) + 1))
    return [(first_kept(last) / len(last), any_kept(last) / len(last)) for last in windows]


def track_record(choices: Sequence[Choice]) -> str:
    if not choices:
        return "You have not picked a time yet."
    if len(choices) == 1:
        return f"Your one choice so far was {outcome(choices[0])}."
    text = f"You kept my first suggestion in {first_kept(choices)} of {len(choices)} choices"
    if len(choices) > CURVE_WINDOW:
        text += f" ({first_kept(choices[-CURVE_WINDOW:])} of the last {CURVE_WINDOW})"
    return f"{text}, and one of my suggestions in {any_kept(choices)}."
