"""What a released version stored still opens, whole. These files are never made anew."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from pliantd import Assistant
from pliantd.store.exchange import read_export
from pliantd.store.state import Store

RELEASED = Path(__file__).parent / "data" / "released"
NOW = datetime(2030, 3, 2, tzinfo=UTC)


def as_json(value):
    return TypeAdapter(type(value)).dump_python(value, mode="json", exclude_defaults=True)


def assert_the_three_picks(choices):
    picks = [(choice.request.title, choice.shown_rank) for choice in choices]
    assert picks == [("Budget review", 2), ("Lab meeting", 1), ("Thesis", None)]
    taught, new = (Assistant.from_toml('timezone = "Europe/Berlin"') for _ in range(2))
    taught.learn(choices)
    rankings = [each.propose("Call", "next week", now=NOW).ranking for each in (taught, new)]
    assert rankings[0] != rankings[1]


@pytest.mark.parametrize("dump", sorted(RELEASED.glob("state-*.sql")), ids=lambda path: path.stem)
def test_a_released_store_opens_whole(dump, tmp_path):
    with closing(sqlite3.connect(tmp_path / "state.sqlite3")) as db:
        db.executescript(dump.read_text(encoding="utf-8"))
        choices = db.execute("SELECT body FROM choices ORDER BY made_at").fetchall()
        cases = dict(db.execute("SELECT token, body FROM cases"))
    with closing(Store(tmp_path)) as store:
        assert_the_three_picks(store.choices())
        assert [as_json(c) for c in store.choices()] == [json.loads(body) for (body,) in choices]
        assert all(as_json(store.case(token)) == json.loads(body) for token, body in cases.items())
        (waiting,) = [case for case in map(store.case, cases) if not case.booking]
        assert waiting.request.title == "Café with Zoë"
        assert len(waiting.live) == len(store.created(waiting.token)) == 2
        assert len(store.booking_uids()) == 3


@pytest.mark.parametrize("file", sorted(RELEASED.glob("export-*.json")), ids=lambda path: path.stem)
def test_a_released_export_imports_whole(file):
    export = read_export(file.read_bytes())
    assert_the_three_picks(export.choices)
    assert as_json(export) == json.loads(file.read_bytes())
