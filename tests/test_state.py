import sqlite3
from contextlib import closing

import pytest

from pliantd.store.database import NewerFormatError, open_database

FIRST = "CREATE TABLE a (x)"


def test_migrations_run_once_and_keep_the_data(tmp_path):
    with closing(open_database(tmp_path / "db", [FIRST])) as db, db:
        db.execute("INSERT INTO a VALUES (1)")
    for _ in range(2):
        with closing(open_database(tmp_path / "db", [FIRST, "UPDATE a SET x = x + 1"])) as db:
            assert db.execute("SELECT x FROM a").fetchall() == [(2,)]


def test_a_failed_migration_changes_nothing(tmp_path):
    with pytest.raises(sqlite3.OperationalError):
        open_database(tmp_path / "db", [FIRST, "DROP TABLE a; DROP TABLE missing"])
    with closing(open_database(tmp_path / "db", [FIRST])) as db:
        assert db.execute("SELECT x FROM a").fetchall() == []


def test_a_file_from_a_later_release_is_refused(tmp_path):
    open_database(tmp_path / "db", [FIRST, "CREATE TABLE b (x)"]).close()
    with pytest.raises(NewerFormatError, match="upgrade pliantd"):
        open_database(tmp_path / "db", [FIRST])
