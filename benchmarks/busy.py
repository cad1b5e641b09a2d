"""`pliantd busy --ics` beside icalendar with recurring-ical-events, on the same files.

python benchmarks/busy.py [EVENTS ...]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

SIZES = (10, 1_000, 10_000)
ZONE, FIRST, STOP = "Europe/Berlin", "2026-10-19", "2026-11-02"
RULES = ("WEEKLY", "WEEKLY;INTERVAL=2;COUNT=20", "MONTHLY;BYDAY=1TU", "DAILY;COUNT=10", "YEARLY")
THUNDERBIRD = Path(__file__).parents[1] / "tests/data/thunderbird/create-by-dragging.ics"


def event(number, dice):
    """One of ten years of meetings, 3% of which are series."""
    day = date(2017, 1, 1) + timedelta(days=dice.randrange(3650))
    hour = dice.randrange(8, 18)
    rule = f"RRULE:FREQ={dice.choice(RULES)}\n" if number % 33 == 0 else ""
    people = "".join(
        f"ATTENDEE;CN=Person {who};PARTSTAT=ACCEPTED:mailto:p{who}@example.org\n"
        for who in dice.sample(range(200), dice.randrange(4))
    )
    return (
        f"BEGIN:VEVENT\nUID:{number}\nDTSTAMP:{day:%Y%m%d}T060000Z\nCREATED:{day:%Y%m%d}T060000Z\n"
        f"SUMMARY:Meeting {number}\nDESCRIPTION:Agenda\\, notes\\nand links\n{people}{rule}"
        f"DTSTART;TZID={ZONE}:{day:%Y%m%d}T{hour:02}0000\n"
        f"DTEND;TZID={ZONE}:{day:%Y%m%d}T{hour:02}{dice.choice((15, 30, 45))}00\nEND:VEVENT\n"
    )


def objects(count, *, one_file):
    head = THUNDERBIRD.read_text().partition("BEGIN:VEVENT")[0]
    dice = random.Random(count)
    events = (event(number, dice) for number in range(count))
    for body in ["".join(events)] if one_file else events:
        yield f"{head}{body}END:VCALENDAR\n".replace("\n", "\r\n")


def peer(path):
    """The same answer from the usual libraries."""
    import icalendar
    import recurring_ical_events

    low, high = (
        datetime.fromisoformat(day).replace(tzinfo=ZoneInfo(ZONE)) for day in (FIRST, STOP)
    )
    calendar = icalendar.Calendar.from_ical(Path(path).read_bytes())
    found = recurring_ical_events.of(calendar).between(low, high)
    merged = []
    for start, end in sorted((each.start, each.end) for each in found):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    print(json.dumps([[f"{at.astimezone(UTC):%FT%TZ}" for at in span] for span in merged]))


def measure(*arguments):
    """A whole process: its answer, CPU seconds and peak megabytes."""
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        answer = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return answer, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def compare(count, path):
    path.write_text(next(objects(count, one_file=True)), newline="")
    window = "--from", FIRST, "--to", STOP, "--timezone", ZONE
    ours, seconds, memory = measure("-m", "pliantd", "busy", "--ics", path, *window, "--json")
    theirs, peer_seconds, peer_memory = measure(__file__, "--peer", path)
    if ours != theirs:
        sys.exit(f"the answers differ at {count} events")
    print(
        f"{count:>7,} events: pliantd {seconds:.2f} s, {memory:.0f} MB; libraries "
        f"{peer_seconds:.2f} s, {peer_memory:.0f} MB; {peer_seconds / seconds:.1f}x",
        flush=True,
    )


def first_sync(count):
    """What a first sync does with each resource, Thunderbird's 4 kB VTIMEZONE and all."""
    from pliantd.agenda import Viewer, read_item
    from pliantd.model import Span

    zone = ZoneInfo(ZONE)
    year = Span(datetime(2026, 1, 1, tzinfo=zone), datetime(2027, 1, 1, tzinfo=zone))
    resources = list(objects(count, one_file=False))
    started = time.process_time()
    for data in resources:
        item = read_item(data, zone)
        _ = item.entry, item.extent, item.events(year, Viewer(zone))
    print(f"{count:>7,} resources read and expanded: {time.process_time() - started:.2f} s")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--peer"]:
        peer(sys.argv[2])
    else:
        sizes = [*map(int, sys.argv[1:])] or SIZES
        with tempfile.TemporaryDirectory() as folder:
            for size in sizes:
                compare(size, Path(folder) / "calendar.ics")
        first_sync(max(sizes))
