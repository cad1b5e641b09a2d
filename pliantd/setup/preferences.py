"""The questions about the user's time: zone, hours, and those with which the 2006 paper opens."""

import re
from collections.abc import Sequence

from pliantd.config import find_zone
from pliantd.model import Criterion
from pliantd.setup.dialogue import AnswerError, Dialogue
from pliantd.setup.draft import Draft

_NOTHING = ("", "none", "nothing", "no", "-")
_ONLY_TIMES = re.compile(r"(?i)(?=.*\d)(?:[\W\d]|[ap]m|h|from|to|until|and)+")
_CRITERIA: dict[Criterion, str] = {
    "overlap": "no overlap with another meeting",
    "participants": "optional people can come",
    "window": "the days and times you asked for",
    "length": "the full length",
    "others": "a time that the others like",
    "location": "the place you asked for",
}


def ask_zone(dialogue: Dialogue, draft: Draft) -> None:
    def read(text: str) -> None:
        draft.set(("timezone",), find_zone(text).key)

    known = draft.settings.timezone.key  # "local" if the system's zone has no name
    dialogue.ask("timezone", "Time zone", read, None if known == "local" else known)


def ask_preferences(dialogue: Dialogue, draft: Draft, usual_hours: str | None) -> None:
    """`usual_hours` are proposed unless the config has hours already."""
    _ask_hours(dialogue, draft, usual_hours)
    stated = draft.settings.preferences
    preface = (
        "\nA few questions give me a start; your picks teach me the rest. Enter skips one.\n"
        "Answer like this: mornings, back to back, friday afternoon, after 4pm"
    )
    _ask_tastes(dialogue, draft, "like", stated.like, preface)
    _ask_tastes(dialogue, draft, "dislike", stated.dislike, "")
    question = "When nothing is free, suggest times that overlap a meeting?"
    overlap = dialogue.confirm("overlap", question, default=stated.allow_overlap)
    draft.set(("preferences", "allow_overlap"), overlap)
    _ask_importance(dialogue, draft, stated.importance)


def _ask_hours(dialogue: Dialogue, draft: Draft, usual: str | None) -> None:
    present = "; ".join(draft.settings.schedule.hours)
    is_set = draft.get("schedule", "hours") is not None

    def read(text: str) -> None:
        if not (is_set and text == present):
            if _ONLY_TIMES.fullmatch(text):
                text = f"mon-fri {text}"  # as a wish, "9-17" would take in the weekend
                dialogue.say(f"  Taken as {text}.")
            wishes = _split(text, ";")
            if not wishes:
                raise AnswerError("name days and times, like mon-fri 9-17")
            draft.set(("schedule", "hours"), wishes if len(wishes) > 1 else wishes[0])

    proposed = None if is_set else usual
    question = "Working hours, going by your last six months" if proposed else "Working hours"
    dialogue.ask("hours", question, read, proposed or present)


def _ask_tastes(
    dialogue: Dialogue, draft: Draft, key: str, present: Sequence[str], preface: str
) -> None:
    def read(text: str) -> None:
        tastes = [] if text.lower() in _NOTHING else _split(text, ",;")
        draft.set(("preferences", key), list(present) if text == shown else tastes)

    shown = ", ".join(present)
    dialogue.ask(key, f"For meetings, you {key}", read, shown, preface=preface)


def _ask_importance(dialogue: Dialogue, draft: Draft, present: Sequence[Criterion]) -> None:
    present = list(dict.fromkeys([*present, *_CRITERIA]))
    numbered = {str(number): name for number, name in enumerate(present, 1)}
    known = numbered | {name: name for name in present}

    def read(text: str) -> None:
        words = re.findall(r"[^\W\d]+|\d", text.lower())
        if unknown := [word for word in words if word not in known]:
            raise AnswerError(f'"{unknown[0]}" is not one of 1 to 6 or {", ".join(present)}')
        named = [known[word] for word in words]
        if len(set(named)) < len(named):
            raise AnswerError("name each only once")
        if named != present or draft.get("preferences", "importance") is None:
            draft.set(("preferences", "importance"), list(dict.fromkeys([*named, *present])))

    lines = [f"  {number}. {name}: {_CRITERIA[name]}" for number, name in numbered.items()]
    preface = "\n".join(["When a request cannot have everything, what matters most?", *lines])
    dialogue.ask("importance", "Most important first", read, " ".join(numbered), preface=preface)


def _split(text: str, separators: str) -> list[str]:
    parts = (part.strip(" \"'") for part in re.split(f"[{separators}]", text))
    return [part for part in parts if part]
