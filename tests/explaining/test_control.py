import json
import stat
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from pliantd.store.state import Store
from tests.explaining.people import NOW, Machine, afternoons, assistant, at, meeting, teach


@pytest.fixture(scope="module")
def choices():
    learner = teach(assistant(), afternoons, picks=5, title="Büro \x1b[2J ✓")
    crowded = [meeting(0, 9, 7.25, travel=timedelta(minutes=20))]
    for wish, calendar in (("1h on 2030-03-04", crowded), ("1h every week 3 times", [])):
        proposal = learner.propose("Other", wish, calendar=calendar, now=NOW, people=["kim"])
        picked = proposal.candidates[1]
        now = NOW + timedelta(minutes=len(learner.choices))
        learner.learn_choice(proposal, picked.start, picked.end, now=now)
    return learner.choices


@pytest.fixture
def here(tmp_path, choices):
    return Machine(tmp_path / "here", "", choices)


@pytest.fixture
def there(tmp_path):
    return Machine(tmp_path / "there")


def proposal_from(choices):
    learner = assistant()
    learner.learn(choices)
    proposal = learner.propose("Review", "45m", calendar=[meeting(1, 14)], now=at(0, 8))
    return proposal.ranking, [option.explanation for option in proposal.candidates]


def ids(machine):
    return [choice["id"] for choice in json.loads(machine.run("choices", "--json").output)]


def test_choices_are_listed_as_plain_text(here, there):
    output = here.run("choices", "--last", 3).output
    assert [line.split()[0] for line in output.splitlines()[1:]] == ids(here)[-3:]
    assert "Büro" in output and "\x1b" not in output
    assert "No choices yet" in there.run("choices").output


def test_a_forgotten_choice_leaves_no_trace_in_the_ranking(here, choices):
    before = ids(here)
    assert "Forgot 1 choice." in here.run("forget", before[0].upper()).output
    assert ids(here) == before[1:]
    assert proposal_from(here.choices) == proposal_from(choices[1:]) != proposal_from(choices)


@pytest.mark.parametrize(
    ("arguments", "typed", "left", "code"),
    [
        (["--last"], "", 6, 0),
        (["--since", "2030-03-01", "--yes"], "", 5, 0),
        (["--since", "2031-01-01"], "", 7, 0),
        (["--all"], "y\n", 0, 0),
        (["--all"], "n\n", 7, 1),
        (["--all"], "", 7, 1),
        ([], "", 7, 2),
        (["--all", "--last"], "", 7, 2),
        (["--since", "3/4"], "", 7, 2),
        (["1"], "", 7, 1),
    ],
)
def test_forgetting(here, arguments, typed, left, code):
    assert here.run("forget", *arguments, input=typed).exit_code == code
    assert len(here.choices) == left


def test_one_unknown_id_forgets_nothing(here):
    assert here.run("forget", ids(here)[0], "nope", "--yes").exit_code == 1
    assert len(here.choices) == 7


def test_export_and_import_restore_the_ranking(here, there, choices, tmp_path):
    file = tmp_path / "choices.json"
    with closing(Store(here.state)) as store:
        store.note(imported_bookings=["placed-by-hand"])
    here.run("export", file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert there.run("import", file).output == "Imported 7 choices.\n"
    assert there.run("import", file).output == "Imported 0 choices; 7 known already.\n"
    assert proposal_from(there.choices) == proposal_from(choices)
    assert there.run("export").stdout_bytes == file.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_is_read(here, there, encoding):
    there.run("import", "-", input=here.run("export").output.encode(encoding))
    assert there.choices == here.choices


def test_import_keeps_what_is_here_and_the_later_of_two_corrections(here, choices, tmp_path):
    first, second = choices[:2]
    later = replace(first, made_at=first.made_at + timedelta(hours=1), shown_rank=None)
    earlier = replace(second, made_at=second.made_at - timedelta(hours=1))
    other = Machine(tmp_path / "other", "", [later, earlier, replace(choices[-1], key="own")])
    other.run("import", "-", input=here.run("export").output)
    assert other.choices[:2] == [later, second]
    assert len(other.choices) == 8


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["version"], 2, "newer pliantd"),
        (["version"], 0, "version"),
        (["format"], "other", "not a pliantd export"),
        (["choices"], {}, "choices"),
        (["choices", 3, "made_at"], "2030-01-01T10:00:00", "choices.3: a time has no UTC offset"),
        (["choices", 3, "picked", "start"], "2030-01-01T10:00:00", "choices.3.picked"),
        (["choices", 3, "picked", "end"], "2020-01-01T10:00:00Z", "does not end after"),
        (["choices", 3, "picked", "preferred"], float("nan"), "outside 0 to 1"),
        (["choices", 3, "proposed_at"], "0001-01-01T00:00:00Z", "outside the years"),
        (["choices", 3, "shown_rank"], 99, "shown_rank"),
        (["choices", 3, "request", "title"], "\ud800", "export it again"),
        (["choices", 5, "picked", "relaxed", 0, "utility"], 1e300, "outside 0 to 1"),
        (["choices", 5, "calendar", 0, "travel"], "P9999999D", "busy time"),
    ],
)
def test_a_bad_file_is_refused_whole(here, there, path, value, message):
    document = json.loads(here.run("export").output)
    reduce(getitem, path[:-1], document)[path[-1]] = value
    result = there.run("import", "-", input=json.dumps(document))
    assert result.exit_code == 65 and message in result.output
    assert not there.choices


@pytest.mark.parametrize(
    "data", [b"", b'{"format": "pliantd-ch', b"[]", b"\xff\xfe\x00", b"[" * 99999]
)
def test_what_is_no_export_is_refused(there, data):
    result = there.run("import", "-", input=data)
    assert result.exit_code == 65 and "nothing was imported" in result.output


def test_an_export_that_cannot_be_written_says_why(here, tmp_path):
    result = here.run("export", tmp_path / "missing" / "choices.json")
    assert result.exit_code == 1 and "No such file or directory" in result.output


def test_the_documented_example_imports(there):
    page = (Path(__file__).parents[2] / "docs" / "explanations.md").read_text(encoding="utf-8")
    example = page.partition("```json")[2].partition("```")[0]
    assert there.run("import", "-", input=example).output == "Imported 1 choice.\n"
