"""Give each build a key scheme and checksums, keep proofs, and name moves to cell 64.

No stored row is rewritten: SQLite adds a column by changing the schema alone.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_NEW_COLUMNS = {"scheme": sa.Text, "checksum": sa.Integer, "summary_checksum": sa.Integer}

# The codes of moves stay as they were. Cell 64 carries into the cell left, so 2 is taken off first.
_CELLS_UP_TO_64 = {"left": "(e.move - 2) / 128", "taken": "(e.move - 2) / 2 % 64 + 1"}
_CELLS_UP_TO_63 = {"left": "e.move / 128", "taken": "e.move / 2 % 64"}


def _replace_edges_view(left: str, taken: str) -> None:
    op.execute("DROP VIEW IF EXISTS edges")
    op.execute(f"""
        CREATE VIEW edges AS
        SELECT v.name AS variant, e.parent_id, p.board AS parent,
               substr('XO', e.move % 2 + 1, 1) || coalesce(nullif({left}, 0) || '-', '')
                   || ({taken}) AS move,
               e.child_id, c.board AS child
        FROM stored_variants v
        JOIN stored_positions p ON p.variant_id = v.id
        JOIN stored_edges e ON e.parent_id = p.id
        JOIN stored_positions c ON c.id = e.child_id AND c.variant_id = v.id
        WHERE v.state = 'built'""")


def upgrade() -> None:
    for name, kind in _NEW_COLUMNS.items():
        op.add_column("stored_variants", sa.Column(name, kind))
    op.create_table(
        "stored_searched",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("options", sa.Text, nullable=False),
        sa.Column("stem", sa.Text),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "stored_proofs",
        sa.Column("variant", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("solver", sa.Integer, nullable=False),
        sa.Column("checksum", sa.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    _replace_edges_view(**_CELLS_UP_TO_64)


def downgrade() -> None:
    # Format 0001 would misread a build with a newer scheme, so its next writer sweeps those away.
    op.execute("UPDATE stored_variants SET state = 'dropped' WHERE scheme IS NOT NULL")
    _replace_edges_view(**_CELLS_UP_TO_63)
    op.drop_table("stored_proofs")
    op.drop_table("stored_searched")
    for name in _NEW_COLUMNS:
        op.execute(f"ALTER TABLE stored_variants DROP COLUMN {name}")
