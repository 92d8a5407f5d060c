"""Alembic migrations: the only code that creates or changes a schema."""
