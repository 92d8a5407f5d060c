"""A variant is whole or absent, whatever happens to the process, the disk or the file."""

import os
import resource
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import finish, run, start, wait_until

from catalog import Catalog, InputError, NotBuiltError, StorageError
from catalog.store import sizing

SLOW = "3x5"


def hidden_rows(catalog):
    query = "SELECT count(*) FROM stored_positions p JOIN stored_variants v ON v.id = variant_id"
    return next(catalog.sql(f"{query} WHERE state != 'built'"))[0]


@pytest.mark.parametrize(
    ("stop", "code", "rebuild"), [(signal.SIGKILL, -9, False), (signal.SIGINT, 130, True)]
)
def test_a_killed_build_changes_nothing(own, stop, code, rebuild):
    if rebuild:
        own.build(SLOW)
    before = own.variants()
    process = start("build", SLOW, "--force", "--db", own.path)
    # Readers go on answering for as long as the build writes.
    wait_until(lambda: own.lookup("X../.../...").winner == "draw" and hidden_rows(own), process)
    process.send_signal(stop)
    ran = finish(process)
    assert (ran.code, "Traceback" in ran.err) == (code, False)
    assert own.variants() == before
    own.build("classic")
    assert hidden_rows(own) == 0
    assert all(check.ok for check in own.verify(sample=200))
    assert [path.name for path in Path().iterdir()] == [own.path.name]


def test_a_kill_during_a_commit_is_rolled_back_by_the_next_reader(own):
    before, size = own.variants(), own.path.stat().st_size
    process = start("build", SLOW, "--db", own.path)
    wait_until(lambda: own.path.stat().st_size > size, process)
    process.kill()
    finish(process)
    with Catalog(own.path, read_only=True) as reader:
        assert reader.variants() == before
    assert own.build("3x4")[0].boards == 111973


@pytest.mark.parametrize("arguments", [["3x4"], ["coin-owner", "--force"]])
def test_a_full_disk_changes_nothing(own, arguments):
    before, limit = own.variants(), own.path.stat().st_size + 50_000

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    ran = finish(start("build", *arguments, "--db", own.path, preexec_fn=fill))
    assert (ran.code, "disk is full" in ran.err) == (5, True)
    assert own.variants() == before
    assert run("build", *arguments, "--db", own.path).code == 0
    assert all(check.ok for check in own.verify(sample=200))


def test_first_lookups_and_builds_at_once_take_turns():
    lookups = [start("lookup", "X../.../...") for _ in range(8)]
    builds = [start("build", "3x4", "coin") for _ in range(2)]
    ran = [*map(finish, lookups + builds)]
    assert all(one.code == 0 or (one.code == 5 and "busy" in one.err) for one in ran), ran
    assert any(one.code == 0 for one in ran)
    with Catalog() as catalog:
        assert all(check.ok for check in catalog.verify())
        assert next(catalog.sql("SELECT count(*) FROM stored_variants"))[0] <= 3
    assert [path.name for path in Path().iterdir()] == ["default.db"]


def test_a_copy_in_a_read_only_folder_answers(presets_file, tmp_path):
    folder = tmp_path / "odd #?% name"
    folder.mkdir()
    copy = Path(shutil.copy(presets_file, folder))
    copy.chmod(0o444)
    folder.chmod(0o555)
    assert run("lookup", "X../.../...", "--db", copy).code == 0
    assert (os.listdir(folder), copy.read_bytes()) == ([copy.name], presets_file.read_bytes())  # noqa: PTH208
    folder.chmod(0o755)


def execute(path, statement):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(statement)


def foreign(path):
    path.unlink()
    execute(path, "PRAGMA journal_mode = WAL; CREATE TABLE notes (text)")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda path: path.write_text("notes\n" * 500), "not a catalogue"),
        (lambda path: path.write_text("x"), "not a catalogue"),
        (foreign, "not a catalogue"),
        (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
        (lambda path: os.truncate(path, path.stat().st_size - 10), "cut short"),
        (lambda path: execute(path, "UPDATE alembic_version SET version_num = '9999'"), "newer"),
    ],
)
def test_other_files_get_exit_5_and_are_not_touched(own, spoil, words):
    spoil(own.path)
    before = own.path.read_bytes()
    for command in (
        ["lookup"],
        ["build", "2x2"],
        ["drop", "classic"],
        ["sql", "SELECT 1"],
        ["verify"],
    ):
        ran = run(*command, "--db", own.path)
        assert (ran.code, words in ran.err) == (5, True)
    assert (own.path.read_bytes(), [*Path().iterdir()]) == (before, [Path(own.path.name)])


def test_read_only_never_builds_or_creates(own):
    with Catalog("absent.db", read_only=True) as catalog:
        with pytest.raises(NotBuiltError):
            catalog.lookup()
        with pytest.raises(StorageError):
            catalog.build("classic")
    assert not Path("absent.db").exists()


def test_a_reader_keeps_to_its_build(own):
    solved = own._solved("coin")
    own.build("coin", force=True)
    with pytest.raises(StorageError, match="dropped or rebuilt"):
        solved.probe(solved.game.start)
    assert str(own.lookup(None, "coin").score) == "107/256"


def test_unreadable_rules_can_be_built_again_or_dropped(own):
    execute(own.path, "UPDATE stored_variants SET options = '{' WHERE name IN ('coin', 'bag')")
    assert run("variants", "--db", own.path).code == 5
    own.drop("bag")
    own.build("coin", force=True)
    assert [variant.variant for variant in own.variants() if not variant.built] == ["bag"]


def test_unread_rows_of_a_query_do_not_block_a_build_past_its_timeout(own):
    rows = own.sql("SELECT * FROM edges", timeout=1)
    process = start("build", "2x2", "--db", own.path)
    wait_until(
        lambda: own.lookup().winner == "draw" and own.variants()[-1].variant == "2x2", process
    )
    assert finish(process).code == 0
    with pytest.raises(InputError, match="timeout"):
        list(rows)


def test_a_replaced_file_is_noticed(own):
    assert own.lookup(None, "coin").winner is None
    own.path.unlink()
    assert run("build", "fano", "--db", own.path).code == 0
    assert [variant.variant for variant in own.variants() if variant.built] == ["fano"]


def test_drop_gives_the_space_back(own):
    size = own.path.stat().st_size
    own.build("3x4")
    assert own.drop("3x4") == ["3x4"]
    assert own.path.stat().st_size < 1.1 * size
    with pytest.raises(NotBuiltError):
        own.drop("classic", "3x4")
    assert own.variants()[0].built


def test_a_build_is_sized_before_anything_is_written(monkeypatch):
    monkeypatch.setattr(sizing, "_memory", lambda: 2e9)
    with Catalog() as catalog, pytest.raises(InputError, match="GB of memory"):
        catalog.build("classic", "5x5,k=4")
    assert not catalog.path.exists()


def test_not_built_gives_the_command_and_the_variants_of_that_size(own):
    own.build("4x4,k=2")
    ran = run("lookup", "X.../.O../..../....", "--db", own.path)
    assert ran.code == 4
    assert all(words in ran.err for words in ("ttt build 4x4 ", "4x4,k=2", "of memory", "of disk"))


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE stored_values SET winner = 1 - winner WHERE position_id = {open}",
        "UPDATE stored_values SET plies = plies + 2 WHERE position_id = {open}",
        "UPDATE stored_values SET score = '1/2' WHERE position_id = {coin}",
        "UPDATE stored_values SET odds_draw = odds_draw + 1e-6 WHERE position_id = {coin}",
        "UPDATE stored_values SET odds_first = 0.5 WHERE position_id = {open}",
        "UPDATE stored_values SET winner = 'x' WHERE position_id = {open}",
        "UPDATE stored_games SET games = 'x'",
        "UPDATE stored_tallies SET winner = 9 WHERE ply = 0",
        "DROP VIEW edges",
        "DELETE FROM stored_values WHERE position_id = {open}",
        "DELETE FROM stored_edges WHERE parent_id = {coin} AND move = 10",
        "UPDATE stored_edges SET child_id = child_id + 1 WHERE parent_id = {coin} AND move = 10",
        "UPDATE stored_positions SET boards = 3 WHERE id = {open}",
        "UPDATE stored_positions SET board = 'XXX' WHERE id = {open}",
        "UPDATE stored_tallies SET classes = classes + 1 WHERE ply = 3",
        "UPDATE stored_games SET games = '1' WHERE length = 5",
    ],
)
def test_verify_finds_a_single_alteration(damage):
    with Catalog() as catalog:
        catalog.build("classic", "coin")
        (won,) = next(catalog.sql("SELECT id FROM positions WHERE plies = 3"))
        (coin,) = next(catalog.sql("SELECT id FROM positions WHERE variant = 'coin' AND ply = 0"))
    assert run("verify").code == 0
    execute(catalog.path, damage.format(open=won, coin=coin))
    ran = run("verify")
    assert (ran.code, "FAILED" in ran.out) == (1, True)
