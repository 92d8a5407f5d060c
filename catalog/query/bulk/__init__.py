"""Many positions at once: the rows of a file, and their answers."""

from catalog.query.bulk.answering import ADDED, FileLookup
from catalog.query.bulk.rows import Hints

__all__ = ["ADDED", "FileLookup", "Hints"]
