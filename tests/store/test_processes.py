"""A Catalog in other processes, as `multiprocessing` and data loaders use it."""

import multiprocessing
import threading
import time
from contextlib import contextmanager
from operator import methodcaller

import pytest

from catalog import Catalog


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_catalogue_is_sent_to_a_worker(own, method):
    expected = own.lookup(None, "coin")
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map_async(methodcaller("count", "coin"), [own]).get(120) == [own.count("coin")]
    assert own.lookup(None, "coin") == expected


@contextmanager
def a_read(database):
    with database._reading:
        yield


@contextmanager
def a_commit(database):
    with database.writing(0) as connection:
        connection.connection.execute("BEGIN EXCLUSIVE")
        yield


def read_and_write(catalog):
    assert catalog.lookup(None, "morris").plies == 9
    catalog.build("2x2")


@pytest.mark.parametrize("in_progress", [a_read, a_commit])
def test_a_fork_while_another_thread_uses_the_file(own, in_progress):
    begun = threading.Event()

    def use():
        with in_progress(own._tablebases.database):
            begun.set()
            time.sleep(0.3)

    own.lookup()
    thread = threading.Thread(target=use)
    thread.start()
    begun.wait()
    child = multiprocessing.get_context("fork").Process(target=read_and_write, args=(own,))
    child.start()
    child.join(25)
    child.kill()
    thread.join()
    assert child.exitcode == 0
    assert Catalog(own.path, read_only=True).count("2x2")
