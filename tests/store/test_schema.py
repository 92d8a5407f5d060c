import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory

from catalog import InputError
from catalog.store import schema
from catalog.store.connection import open_engine


def configured(connection=None):
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "catalog.migrations:")
    return config


def test_the_migrations_give_the_schema_that_the_code_expects(own):
    revisions = [
        script.revision for script in ScriptDirectory.from_config(configured()).walk_revisions()
    ]
    assert tuple(reversed(revisions)) == schema.REVISIONS
    with open_engine(own.path, write=True).begin() as connection:
        command.check(configured(connection))
        command.downgrade(configured(connection), "base")
        left = connection.exec_driver_sql(
            "SELECT name FROM sqlite_master WHERE name LIKE 'stored%'"
        )
        assert left.all() == []


def test_the_views_need_nothing_but_sqlite(presets_file):
    with closing(sqlite3.connect(presets_file)) as db:
        finished = (
            "SELECT winner, sum(boards) FROM {} WHERE variant = 'coin' AND terminal GROUP BY 1"
        )
        for view in ("positions", "tallies"):
            assert dict(db.execute(finished.format(view))) == {
                "first": 3820,
                "second": 3808,
                "draw": 32,
            }
        parents = "SELECT DISTINCT parent FROM edges WHERE variant = 'classic' AND child = ?"
        assert db.execute(parents, [".../.X./..."]).fetchall() == [(".../.../...",)]
        plan = db.execute(f"EXPLAIN QUERY PLAN {parents}", [""]).fetchall()
        assert "edges_by_child" in str(plan)
        assert ("X5-1",) in db.execute("SELECT move FROM edges WHERE variant = 'morris'")
        start = "SELECT exact_score, score FROM positions WHERE variant = 'coin' AND ply = 0"
        assert db.execute(start).fetchall() == [("107/256", 107 / 256)]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM stored_edges",
        "DROP VIEW positions",
        "CREATE TEMP TABLE t (a)",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "PRAGMA query_only = OFF",
        "UPDATE sqlite_master SET sql = ''",
        "SELECT 1; DELETE FROM stored_edges",
        "WITH RECURSIVE n(a) AS (SELECT 1 UNION ALL SELECT a FROM n) SELECT count(*) FROM n",
        "WITH RECURSIVE n(a) AS (SELECT 1 UNION ALL SELECT a FROM n) SELECT a FROM n",
        "SELECT zeroblob(900000000)",
        "SELEC",
        "",
    ],
)
def test_sql_cannot_write_attach_or_run_for_ever(own, tmp_path, query):
    before = own.path.read_bytes()
    with pytest.raises(InputError):
        for _ in own.sql(query, timeout=0.2):
            pass
    assert (own.path.read_bytes(), [*tmp_path.iterdir()]) == (before, [own.path])


def test_sql_streams(own):
    rows = own.sql(
        "WITH RECURSIVE n(a) AS (SELECT 1 UNION ALL SELECT a + 1 FROM n) SELECT a FROM n"
    )
    assert (rows.columns, next(rows), next(rows)) == (("a",), (1,), (2,))
