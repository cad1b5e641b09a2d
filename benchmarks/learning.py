"""The default learner against the 2005 one, with each of its parts taken away, and its speed.

python -m benchmarks.learning regret | ablation | speed
"""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import click
import numpy as np

from benchmarks import scheduling
from pliantd import Assistant, Event, Participant
from pliantd.config import find_zone
from pliantd.evaluation import backtest, simulation
from pliantd.evaluation.diary import read_diary
from pliantd.evaluation.paper import assisted, world
from pliantd.evaluation.people import FIRST_MONDAY
from pliantd.learning import beliefs, default, precedents, schemes, selection
from pliantd.learning.features import clock, habits, meals, placement, space

REQUESTS = simulation.REQUESTS
UTC = find_zone("UTC")
DIARY_WEEKS = 24

people_option = click.option("--people", default=60, help="For the paper's simulation, half.")
seed_option = click.option("--seed", default=0, help="Settings were chosen on 1 and on 100 to 219.")


def make(learner: str = "default") -> Assistant:
    return Assistant.from_toml(f'timezone = "UTC"\nlearning.learner = "{learner}"')


def lives(learner: str, seeds: range, *, history: bool, requests: int) -> np.ndarray:
    live = partial(simulation.regrets, partial(make, learner), history=history, requests=requests)
    return np.array([live(seed) for seed in seeds])


def paper_users(learner: str, seeds: range) -> np.ndarray:
    return np.array([assisted.regrets(learner, n, seed=seeds[0]) for n in range(len(seeds) // 2)])


def unbiased_users(learner: str, seeds: range) -> np.ndarray:
    """The paper's users, with calendars that say nothing of their taste."""
    with patch.object(world, "_TRIES", 1):
        return paper_users(learner, seeds)


def with_error(regrets: np.ndarray) -> str:
    by_person = regrets.mean(axis=1)
    return f"{by_person.mean():.3f} ±{by_person.std(ddof=1) / len(by_person) ** 0.5:.3f}"


@click.group()
def main() -> None:
    pass


@main.command()
@people_option
@seed_option
def regret(people: int, seed: int) -> None:
    """Mean regret and its standard error, for the default learner and the 2005 one."""
    seeds = range(seed, seed + people)

    def show(label: str, ours: np.ndarray, theirs: np.ndarray) -> None:
        ratio = theirs.mean() / ours.mean()
        click.echo(f"{label:<28}{with_error(ours)}  {with_error(theirs)}  {ratio:.1f}x")

    for label, history in (("no history", False), ("history", True)):
        both = [lives(e, seeds, history=history, requests=2 * REQUESTS) for e in backtest.LEARNERS]
        show(label, *(each[:, :REQUESTS] for each in both))
        show(f"{label}, after a change", *(each[:, REQUESTS:] for each in both))
    show("the paper's simulation", *(paper_users(each, seeds) for each in backtest.LEARNERS))
    show("the same, random calendars", *(unbiased_users(e, seeds) for e in backtest.LEARNERS))


def without(module: object, concept: str = "") -> AbstractContextManager[object]:
    """A module's features, or only those of one concept."""
    columns = module.columns
    kept = np.array([concept not in ("", term.concept) for term in module.TERMS])
    return patch.object(module, "columns", lambda *arguments: columns(*arguments) * kept)


def everyday_prior_only() -> AbstractContextManager[object]:
    both = default._priors
    return patch.object(default, "_priors", lambda *arguments: both(*arguments)[:1])


# What is taken away, and the measures that it bears on.
ABLATIONS: dict[str, tuple[Callable[[], AbstractContextManager[object]], str]] = {
    "nothing": (nullcontext, "diaries cold history change paper unbiased"),
    "clock features": (partial(without, clock), "diaries cold"),
    "placement features": (partial(without, placement), "diaries cold"),
    "habit features": (partial(without, habits), "diaries history"),
    "repeated meetings": (partial(without, habits, habits.REPEAT), "diaries"),
    "similar meetings together": (partial(without, placement, placement.TOGETHER), "diaries"),
    "meals": (partial(without, meals), "diaries"),
    "kinds of meeting": (partial(patch.object, space, "_MOST_WORDS", 0), "cold history"),
    "history as pairs": (
        partial(patch.object, default, "replay", lambda *_: []),
        "diaries history",
    ),
    "reweighting history": (partial(patch.object, precedents, "_ROUNDS", 0), "diaries history"),
    "the test for chance": (
        partial(patch.object, precedents, "_credence", lambda *_: 1.0),
        "diaries cold unbiased",
    ),
    "meetings seen at picks": (partial(patch.object, default, "_MOST_SEEN", 0), "cold paper"),
    "shift detection": (partial(patch.object, beliefs, "_shifts", lambda *_: []), "change"),
    "the second prior": (everyday_prior_only, "cold paper"),
    "best-set": (partial(patch.dict, selection.SCHEMES, {"best-set": schemes.best}), "cold paper"),
}


def top_five(diaries: tuple[Path, ...]) -> float:
    """The geometric mean, over the last weeks of each diary."""
    shares = []
    for path in diaries:
        assistant, hits = backtest.backtest_assistant("default", UTC), []
        for week in backtest.weeks_of(read_diary(path.read_text(), UTC), UTC)[-DIARY_WEEKS:]:
            assistant.learn_history(week.history, now=week.monday)
            rankings = ((each, backtest.ranking_for(each, assistant)) for each in week.questions)
            hits += [backtest.hit(question, ranking) for question, ranking in rankings if ranking]
        shares.append(np.mean(hits))
    return float(np.exp(np.log(shares).mean()))


@main.command()
@click.argument("diaries", nargs=-1, type=click.Path(exists=True, path_type=Path))
@people_option
@seed_option
def ablation(diaries: tuple[Path, ...], people: int, seed: int) -> None:
    """Regret, and the top five on the CSV DIARIES, with one part taken away at a time."""
    live = partial(lives, "default", seeds := range(seed, seed + people))
    measures = {
        "cold": lambda: live(history=False, requests=REQUESTS).mean(),
        "history": lambda: live(history=True, requests=REQUESTS).mean(),
        "change": lambda: live(history=True, requests=2 * REQUESTS)[:, REQUESTS:].mean(),
        "paper": lambda: paper_users("default", seeds).mean(),
        "unbiased": lambda: unbiased_users("default", seeds).mean(),
    } | ({"diaries": partial(top_five, diaries)} if diaries else {})
    for part, (taken_away, names) in ABLATIONS.items():
        with taken_away():
            found = [f"{n} {measures[n]():.3f}" for n in names.split() if n in measures]
        click.echo(f"{part:<26}{'  '.join(found)}")


def calendar_of(years: int, a_day: int) -> Iterator[Event]:
    """Up to two weeks after FIRST_MONDAY. Crowded days have short, overlapping meetings."""
    rng = np.random.default_rng(0)
    for day in range(-364 * years, 14):
        for half_hour in rng.integers(18, 34 if a_day < 10 else 28, a_day * (day % 7 < 5)).tolist():
            start = FIRST_MONDAY + timedelta(days=day, hours=half_hour / 2)
            end = start + timedelta(minutes=rng.choice([30, 60]).item())
            yield Event(start, end, f"Meeting {rng.integers(50)} topic{rng.integers(500)}")


def milliseconds(work: Callable[[], object], repeats: int = 1) -> str:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return f"{1000 * median(times):.0f} ms"


def time_one(calendar: list[Event], picks: int) -> Iterator[str]:
    assistant, now, rng = make(), FIRST_MONDAY, np.random.default_rng(0)
    yield "learn_history " + milliseconds(lambda: assistant.learn_history(calendar, now=now))
    propose = partial(assistant.propose, "Meeting 7", "1h", calendar=calendar, now=now)
    proposal = propose()

    def pick(key: int) -> None:
        option = proposal.ranking[rng.integers(min(20, len(proposal.ranking)))]
        assistant.learn_choice(proposal, option.start, option.end, now=now, key=f"pick {key}")

    for key in range(10):
        pick(key)
    choices = [replace(assistant.choices[key % 10], key=str(key)) for key in range(picks)]
    assistant.learn(choices)
    yield "learn, with the refit " + milliseconds(partial(assistant.profile, now))
    yield "learn_choice " + milliseconds(partial(pick, 0), 5)
    yield "propose " + milliseconds(propose, 21)
    tracemalloc.start()
    again = make()
    again.learn(choices)
    again.learn_history(calendar, now=now)
    yield "kept {:.1f} MB, peak {:.0f} MB".format(
        *(n / 1e6 for n in tracemalloc.get_traced_memory())
    )
    tracemalloc.stop()


def time_large_requests() -> Iterator[str]:
    calendar, now = [*calendar_of(1, 4), *scheduling.year_of_events(0, 4)], scheduling.NOW
    assistant = Assistant(scheduling.SETTINGS)
    assistant.learn_history(calendar, now=now)
    others = {name: scheduling.year_of_events(n, 1) for n, name in enumerate(scheduling.PEOPLE, 1)}
    for case, (wish, count) in scheduling.CASES.items():
        people = [Participant(name, optional=n > 5) for n, name in enumerate(others)][:count]
        known = {"calendar": calendar, "now": now, "people": people, "availability": others}
        yield f"{case}: {milliseconds(partial(assistant.propose, 'Review', wish, **known), 9)}"


@main.command()
def speed() -> None:
    """CPU time, with the whole calendar passed to every call."""
    for years, a_day, picks in ((1, 4, 20), (1, 4, 5000), (10, 4, 20), (1, 40, 5000)):
        calendar = list(calendar_of(years, a_day))
        click.echo(f"{len(calendar)} events, {picks} picks: {', '.join(time_one(calendar, picks))}")
    click.echo("\n".join(time_large_requests()))


if __name__ == "__main__":
    main()
