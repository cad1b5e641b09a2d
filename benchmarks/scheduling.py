"""CPU time to find slots, amid a year of events: `python benchmarks/scheduling.py`."""

import random
import statistics
import time
from datetime import datetime, timedelta

from pliantd.config import Settings
from pliantd.model import Event, Participant, Request
from pliantd.scheduling import Scheduler

PEOPLE = [f"person{n}" for n in range(10)]
SETTINGS = Settings(
    timezone="Europe/Berlin",
    schedule={"never": ["12-13", "fri after 15"], "buffer": "10m", "max_per_day": "6h"},
    people={
        name: {"timezone": "Europe/London", "hours": "mon-fri 8-17", "dislike": "mon morning"}
        for name in PEOPLE
    },
)
NOW = datetime(2027, 1, 6, 8, tzinfo=SETTINGS.timezone)
CASES = {
    "Two weeks": ("45m, not monday morning", 0),
    "10 people, 3 months": ("1h in the next 3 months", 10),
    "Weekly for a year": ("every week until 2028-01-06", 0),
    "Weekly for a year, 10 people": ("every week until 2028-01-06", 10),
    "Daily for a year": ("daily until 2028-01-06", 0),
    "A year's window, 3 lengths": ("30-90m by 2027-12-31", 0),
}


def year_of_events(seed: int, per_day: int) -> list[Event]:
    pick = random.Random(seed)
    starts = (
        NOW + timedelta(days=day, minutes=30 * pick.randrange(2, 18))
        for day in range(365)
        if (NOW + timedelta(day)).weekday() < 5
        for _ in range(per_day)
    )
    return [Event(start, start + timedelta(minutes=pick.choice([30, 60]))) for start in starts]


def measure(scheduler: Scheduler, wish: str, people: list[str], runs: int = 9) -> str:
    facts = {
        "calendar": year_of_events(0, 4),
        "availability": {name: year_of_events(n, 1) for n, name in enumerate(people, 1)},
        "now": NOW,
    }
    attending = tuple(Participant(name, optional=n > 5) for n, name in enumerate(people))
    exact_times, all_times = [], []
    for run in range(runs):
        request = Request("Review", NOW, wish + " " * run, people=attending)  # parsed anew
        started = time.process_time()
        problem = scheduler.understand(request)
        exact = scheduler.exact(problem, **facts)
        exact_times.append(time.process_time() - started)
        scheduler.relaxed(problem, **facts)
        all_times.append(time.process_time() - started)
    medians = (f"{statistics.median(times) * 1000:.1f} ms" for times in (exact_times, all_times))
    return " | ".join([str(len(exact)), *medians])


def main() -> None:
    started = time.process_time()
    scheduler = Scheduler(SETTINGS)
    print(f"Building the grammar and rules: {(time.process_time() - started) * 1000:.0f} ms\n")
    print("| Request | Exact options | Exact | With relaxations |\n|---|---|---|---|")
    for name, (wish, count) in CASES.items():
        print(f"| {name} | {measure(scheduler, wish, PEOPLE[:count])} |")


if __name__ == "__main__":
    main()
