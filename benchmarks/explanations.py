"""Whether explanations are true, and whether the profile finds planted tastes."""

import time
from statistics import median

import click
from threadpoolctl import threadpool_limits

from pliantd.evaluation.faithfulness import Scores, check_life, live, make_assistant
from pliantd.evaluation.planted import check_planted, check_tasteless
from pliantd.evaluation.simulation import Life
from pliantd.learning.learner import Situation


def show(heading: str, scores: Scores) -> None:
    click.echo(heading)
    for check, made in sorted(scores.made.items()):
        click.echo(
            f"  {check:<48}{scores.passed[check]:>6} of {made:<6}{scores.share(check):>7.1%}"
        )


def explaining_time() -> float:
    """Milliseconds of CPU to explain five options, with a past calendar and 40 choices."""
    assistant = make_assistant("default", "best-set", 'like = ["mornings"]')
    sessions = list(Life(0).sessions(history=True))
    assistant.learn_history(sessions[0].calendar, now=sessions[0].now)
    *_, (session, proposal) = live(assistant, sessions, 0)
    situation = Situation(proposal.request, session.calendar, session.now)
    ranking, times = assistant.rank(proposal.ranking, situation), []
    for _ in range(50):
        start = time.process_time()
        assistant.explainer.explain(ranking, dict.fromkeys(range(5), "next best"), assistant.past)
        times.append(time.process_time() - start)
    return 1000 * median(times)


@click.command()
@click.option("--people", default=40, help="Six times as many get a planted taste.")
@click.option("--seed", default=1000, help="The first person.")
def main(people: int, seed: int) -> None:
    for learner, selection, count in (
        ("default", "best-set", people),
        ("pliant-2005", "max-diversity+best", max(people // 4, 1)),
    ):
        scores = Scores()
        for person in range(seed, seed + count):
            check_life(scores, person, learner, selection, requests=20)
        show(f"{learner}, {selection}: {count} people, 20 requests each", scores)
    scores = Scores()
    for person in range(seed, seed + 6 * people):
        check_planted(scores, person)
    for person in range(seed, seed + people):
        check_tasteless(scores, person)
    show("The profile after 15 picks", scores)
    click.echo(f"Explaining five options: {explaining_time():.1f} ms")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
