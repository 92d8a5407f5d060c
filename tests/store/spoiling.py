"""Altering a catalogue behind the library's back."""

import sqlite3
from contextlib import closing, contextmanager


def execute(path, script):
    with closing(sqlite3.connect(path)) as file:
        file.executescript(script)


def select(path, query):
    with closing(sqlite3.connect(path)) as file:
        return file.execute(query).fetchall()


def build_id(path, name):
    return select(path, f"SELECT id FROM stored_variants WHERE name = '{name}'")[0][0]


@contextmanager
def held(path):
    """Another connection shuts everyone out of the file."""
    with closing(sqlite3.connect(path, isolation_level=None)) as file:
        file.execute("BEGIN EXCLUSIVE")
        yield


def flip(path, offset, bit):
    with open(path, "r+b") as file:
        file.seek(offset)
        byte = file.read(1)[0]
        file.seek(offset)
        file.write(bytes([byte ^ (1 << bit)]))


def wreck_tree(path, name):
    """Make the root page of a table or an index no page of a tree at all."""
    ((page,),) = select(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{name}'")
    flip(path, (page - 1) * select(path, "PRAGMA page_size")[0][0], 6)
