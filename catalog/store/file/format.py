"""What marks a file as a catalogue, and the formats that it may have.

Every format is read as it is. Only a write brings a file up to the latest.
"""

APPLICATION_ID = int.from_bytes(b"TTTC")

FORMATS = ("0001", "0002")
"""The revisions of the migrations, oldest first, so that a reader need not load Alembic."""

VIEWS = ("variants", "positions", "edges", "tallies")

OLDEST_SQLITE = (3, 37)
