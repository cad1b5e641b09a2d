"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import click
import pytest

from pliantd import Assistant
from pliantd.cli import COMMANDS, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def found(pattern):
    return [
        pytest.param(page, text, id=f"{page.name}-{number}")
        for page in PAGES
        for number, text in enumerate(re.findall(pattern, page.read_text()))
    ]


@pytest.mark.parametrize(("page", "code"), found(r"(?s)```python\n(.*?)```"))
def test_python_examples_run(page, code):
    assert "assert" in code
    exec(compile(code, page, "exec"), {})


@pytest.mark.parametrize(("page", "text"), found(r"(?s)```toml\n(.*?)```"))
def test_config_examples_are_valid(page, text):
    assert Assistant.from_toml(text).settings.model_fields_set


@pytest.mark.parametrize(("page", "line"), found(r"(?m)(?:`|^\$ |^)pliantd ([a-z]+ +-[^`\n#|>]*)"))
def test_command_examples_use_options_that_exist(page, line):
    name, *words = shlex.split(line.removesuffix("\\"))
    assert name in COMMANDS
    command = main.get_command(click.Context(main), name)
    known = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
    assert {word.partition("=")[0] for word in words if word.startswith("--")} <= {*known, "--help"}


@pytest.mark.parametrize(("page", "target"), found(r"\]\((?!https?:|#)([^)#]+)"))
def test_links_lead_to_files(page, target):
    assert (page.parent / target).exists()
