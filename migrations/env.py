"""Runs migrations on the caller's connection, or from the command line on `-x db=PATH`."""

from pathlib import Path

from alembic import context
from sqlalchemy import Connection

from catalog.store.database import default_path
from catalog.store.file.schema import metadata
from catalog.store.file.writing import open_engine


def migrate(connection: Connection) -> None:
    context.configure(
        connection=connection,
        target_metadata=metadata,
        render_as_batch=True,
        transactional_ddl=True,
    )
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    path = Path(context.get_x_argument(as_dictionary=True).get("db") or default_path())
    with open_engine(path).begin() as opened:
        migrate(opened)
