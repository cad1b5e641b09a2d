"""Questions, each of which a flag can answer."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

import click

from pliantd.errors import PliantError

T = TypeVar("T")


class AnswerError(PliantError):
    """An answer is missing or cannot be used."""

    exit_code = 2


def _wrapped(line: str) -> str:
    """Paths and addresses stay whole, so that they can be copied."""
    return textwrap.fill(
        line,
        shutil.get_terminal_size().columns,
        subsequent_indent=" " * (len(line) - len(line.lstrip(" !"))),
        break_long_words=False,
        break_on_hyphens=False,
    )


class Dialogue:
    def __init__(
        self, flags: Mapping[str, Any], printable: Callable[[str], str], *, interactive: bool
    ) -> None:
        self.flags = {name: value for name, value in flags.items() if value is not None}
        self.interactive = interactive
        self._printable = printable

    def unattended(self) -> Self:
        """One with the same flags that takes the default for everything else."""
        return type(self)(self.flags, self._printable, interactive=False)

    def say(self, text: str = "") -> None:
        for line in self._printable(text).split("\n"):
            click.echo(_wrapped(line) if sys.stdout.isatty() else line)

    def complain(self, error: PliantError) -> None:
        """Show an error that another answer can mend, or raise it if there will be none."""
        if not self.interactive:
            raise error
        self.say(f"  ! {error}")

    def ask(
        self,
        flag: str,
        question: str,
        read: Callable[[str], T],
        default: str | None = None,
        *,
        preface: str = "",
    ) -> T:
        """Ask until `read` raises no PliantError. A flag answers only the first time."""
        if flag in self.flags:
            try:
                return read(self.flags.pop(flag).strip())
            except PliantError as error:
                self.complain(AnswerError(f"--{flag}: {error}"))
        if not self.interactive:
            if default is None:
                raise AnswerError(f"--{flag} is needed; give it, or run `pliantd init` by itself")
            return read(default)
        if preface:
            self.say(preface)
        while True:
            shown = f"{question} [{default}]" if default else question
            answer = self._prompt(click.prompt, shown, default=default, show_default=False)
            try:
                return read(answer.strip())
            except PliantError as error:
                self.complain(error)

    def confirm(self, flag: str, question: str, *, default: bool) -> bool:
        if flag in self.flags or not self.interactive:
            return bool(self.flags.get(flag, default))
        return bool(self._prompt(click.confirm, question, default=default))

    def password(self) -> str:
        if not self.interactive:
            raise AnswerError(
                "a password is needed; give --password-stdin, --password-file or --password-command"
            )
        return str(self._prompt(click.prompt, "Password (not shown)", hide_input=True))

    def _prompt(self, prompt: Callable[..., Any], question: str, **options: object) -> Any:
        try:
            return prompt(self._printable(question), **options)
        except click.Abort:
            if sys.stdin.isatty():
                raise
            self.say()
            raise AnswerError(
                "the input has ended; give the answers as flags, with --yes"
            ) from None
