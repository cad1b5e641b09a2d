"""What the demo plays. Everything shown is read back from the server."""

import time
from datetime import date, timedelta

from rich.console import Console
from rich.table import Table

from pliantd.agenda import Resource
from pliantd.daemon.watcher import Watcher
from pliantd.demo.user import User
from pliantd.demo.week import draw_week
from pliantd.errors import PliantError
from pliantd.scheduling import describe_span

TITLE, WISH = "Budget review", "1h next week"
_LATER_REQUESTS = ("Hiring sync", "Contract call", "Security review", "Launch plan", "Onboarding")
_READING_SECONDS = 2.5


class Story:
    def __init__(self, user: User, daemon: Watcher, this_monday: date, console: Console) -> None:
        self._user, self._daemon, self._console = user, daemon, console
        self._monday = this_monday + timedelta(weeks=1)

    def play(self) -> None:
        self._scene(f'1. You add "{TITLE}" to your inbox calendar, with "when: {WISH}"')
        before = self._ask(TITLE, WISH, self._monday)
        self._show_week()

        self._scene("2. You keep number 2 by moving it to your own calendar")
        self._keep(before[1])
        self._show_week()
        self._console.print("It is booked. The request and the other four are gone.")

        self._scene("3. Your habits change: you now want meetings late in the day")
        for number, title in enumerate(_LATER_REQUESTS):
            self._book_late(title, self._monday + timedelta(weeks=1 + number % 3))

        self._scene("4. You make the first request again")
        after = self._ask(TITLE, WISH, self._monday)
        self._show_week()
        learned = self._daemon.service.store.count_choices()
        table = Table("", "At first", f"After {learned} picks", box=None)
        for rank, pair in enumerate(zip(before, after, strict=True), start=1):
            table.add_row(f"{rank}.", *(self._when(candidate) for candidate in pair))
        self._console.print("", table)

    def _book_late(self, title: str, monday: date) -> None:
        candidates = self._ask(title, f"1h week of {monday}", monday)
        late = [each for each in candidates if each.entry.span.start.hour >= 15]
        if late:
            pick, how = late[0], f"you keep number {candidates.index(late[0]) + 1},"
        else:
            slot = self._user.late_slot(monday, candidates[0].entry.span.length)
            pick, how = self._user.drag(candidates[0], slot), "none suits, so you drag one to"
        self._keep(pick)
        self._console.print(f"{title}: {how} {self._when(pick)}")

    def _ask(self, title: str, wish: str, day: date) -> list[Resource]:
        self._user.request(title, wish, day)
        self._let_daemon_work()
        return self._user.candidates()

    def _keep(self, candidate: Resource) -> None:
        self._user.keep(candidate)
        self._let_daemon_work()

    def _let_daemon_work(self) -> None:
        self._daemon.cycle.hurry()
        self._daemon.tick()
        if self._daemon.errors:
            raise PliantError(self._daemon.errors[0])
        self._user.refresh()

    def _scene(self, heading: str) -> None:
        self._console.print(f"\n{heading}\n", style="bold")

    def _show_week(self) -> None:
        user, candidates = self._user, self._user.candidates()
        entries = [candidate.entry for candidate in candidates]
        self._console.print(draw_week(self._monday, user.events(self._monday), entries, user.zone))
        reasons = Table.grid(padding=(0, 1))
        for rank, candidate in enumerate(candidates, start=1):
            reason = candidate.entry.notes.partition("\n")[0].removeprefix("Why: ")
            reasons.add_row(f"{rank}.\N{NO-BREAK SPACE}{self._when(candidate)}", reason)
        self._console.print(reasons)
        if self._console.is_terminal:
            time.sleep(_READING_SECONDS)

    def _when(self, candidate: Resource) -> str:
        return describe_span(candidate.entry.span, self._user.zone)
