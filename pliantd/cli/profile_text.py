"""The profile in a terminal."""

from textwrap import wrap

from rich.text import Text

from pliantd.cli.terminal import console, printable
from pliantd.explaining.outcomes import track_record
from pliantd.explaining.report import Report
from pliantd.explaining.traits import DAYS

# From worst to best. The marks differ as well as the colours, so the map reads without colour.
_STEPS = (("·", "#c2571a"), ("░", "#d9925f"), ("▒", "#8a94a0"), ("▓", "#3fa39b"), ("█", "#14b8a6"))


def show(report: Report) -> None:
    out = console()

    def section(heading: str, items: list[tuple[str, str]]) -> None:
        if items:
            out.print(Text(f"\n{heading}", "bold"))
        for item in items:
            for text, indent, style in zip(item, ("  ", "    "), ("", "dim"), strict=True):
                for line in wrap(
                    printable(text), out.width - 1, initial_indent=indent, subsequent_indent=indent
                ):
                    out.print(Text(line, style))

    out.print(Text("When you like to meet", "bold"))
    out.print(f"{report.basis}\n")
    for row in _heat_map(report, out.width):
        out.print(row, no_wrap=True, overflow="crop")
    for heading, tastes in (("You like", report.likes), ("You avoid", report.dislikes)):
        section(heading, [(taste.heading, taste.evidence) for taste in tastes])
    if not (report.likes or report.dislikes):
        section("Likes and dislikes", [("Nothing stands out yet.", "")])
    section("What you told me", [(each.stated, each.evidence) for each in report.stated])
    if report.gives_up:
        section("With no room, I give up first", [(", then ".join(report.gives_up), "")])
    section("How I am doing", [(track_record(report.choices), "")])


def _heat_map(report: Report, columns: int) -> list[Text]:
    minutes = report.minutes
    width = min(max((columns - 4) // len(minutes), 1), 3)
    hours = minutes[:: 2 if width > 1 else 4]
    label = width * hours.step // minutes.step
    rows = [Text("    " + "".join(f"{minute // 60:02}".ljust(label) for minute in hours), "dim")]
    for day in report.days:
        cells = (_cell(report.heat.get((day, minute)), width) for minute in minutes)
        rows.append(Text.assemble(f"{DAYS[day][:3]} ", *cells))
    scale = ((mark * 2, colour) for mark, colour in _STEPS)
    return [*rows, Text(), Text.assemble("    worse ", *scale, " better")]


def _cell(value: float | None, width: int) -> tuple[str, str]:
    if value is None:
        return " " * width, ""
    mark, colour = _STEPS[min(int((value + 1) / 2 * len(_STEPS)), len(_STEPS) - 1)]
    return mark * width, colour
