"""Create the catalogue: variants, positions, edges, values, tallies, chunks, and the views."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_WINNER = "CASE {} WHEN 0 THEN 'first' WHEN 1 THEN 'second' WHEN 2 THEN 'draw' END"

_VIEWS = {
    "variants": f"""
        SELECT v.name AS variant, v.sentence AS rules, v.storage,
               (SELECT sum(boards) FROM stored_tallies WHERE variant_id = v.id) AS boards,
               (SELECT sum(classes) FROM stored_tallies WHERE variant_id = v.id) AS classes,
               {_WINNER.format("t.winner")} AS winner, nullif(t.plies, -1) AS plies
        FROM stored_variants v
        JOIN stored_tallies t ON t.variant_id = v.id AND t.ply = 0
        WHERE v.state = 'built'""",
    "positions": f"""
        SELECT p.id, v.name AS variant, p.board, {_WINNER.format("p.turn")} AS turn, p.ply,
               x.plies = 0 AS terminal, p.boards, p.classes,
               {_WINNER.format("x.winner")} AS winner, nullif(x.plies, -1) AS plies,
               coalesce(x.odds_first - x.odds_second, (x.winner = 0) - (x.winner = 1) + 0.0)
                   AS score,
               coalesce(x.score, CAST((x.winner = 0) - (x.winner = 1) AS TEXT)) AS exact_score,
               coalesce(x.odds_first, (x.winner = 0) + 0.0) AS odds_first,
               coalesce(x.odds_second, (x.winner = 1) + 0.0) AS odds_second,
               coalesce(x.odds_draw, (x.winner = 2) + 0.0) AS odds_draw
        FROM stored_variants v
        JOIN stored_positions p ON p.variant_id = v.id
        JOIN stored_values x ON x.position_id = p.id
        WHERE v.state = 'built'""",
    "edges": """
        SELECT v.name AS variant, e.parent_id, p.board AS parent,
               substr('XO', e.move % 2 + 1, 1) || coalesce(nullif(e.move / 128, 0) || '-', '')
                   || (e.move / 2 % 64) AS move,
               e.child_id, c.board AS child
        FROM stored_variants v
        JOIN stored_positions p ON p.variant_id = v.id
        JOIN stored_edges e ON e.parent_id = p.id
        JOIN stored_positions c ON c.id = e.child_id AND c.variant_id = v.id
        WHERE v.state = 'built'""",
    "tallies": f"""
        SELECT v.name AS variant, t.ply, {_WINNER.format("t.turn")} AS turn,
               t.plies = 0 AS terminal, {_WINNER.format("t.winner")} AS winner,
               nullif(t.plies, -1) AS plies, sum(t.boards) AS boards, sum(t.classes) AS classes
        FROM stored_variants v
        JOIN stored_tallies t ON t.variant_id = v.id
        WHERE v.state = 'built'
        GROUP BY v.id, t.ply, t.turn, t.winner, t.plies""",
}


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _reference(name: str, table: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.id"), nullable=False)


def upgrade() -> None:
    op.execute("PRAGMA application_id = 1414812739")
    op.create_table(
        "stored_variants",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(sa.Text, "name", "options", "sentence", "storage", "state"),
        sa.Column("stem", sa.Text),
        *_required(sa.Integer, "solver"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "one_built_variant_per_name",
        "stored_variants",
        ["name"],
        unique=True,
        sqlite_where=sa.text("state = 'built'"),
    )
    op.create_table(
        "stored_layers",
        _reference("variant_id", "stored_variants"),
        *_required(sa.Integer, "ply", "first_id", "size"),
        sa.PrimaryKeyConstraint("variant_id", "ply"),
    )
    op.create_table(
        "stored_positions",
        sa.Column("id", sa.Integer, primary_key=True),
        _reference("variant_id", "stored_variants"),
        *_required(sa.Text, "board"),
        *_required(sa.Integer, "turn", "ply", "boards", "classes"),
    )
    op.create_index("positions_by_board", "stored_positions", ["variant_id", "board"])
    op.create_table(
        "stored_values",
        _reference("position_id", "stored_positions"),
        *_required(sa.Integer, "winner", "plies"),
        sa.Column("score", sa.Text),
        *(sa.Column(f"odds_{result}", sa.REAL) for result in ("first", "second", "draw")),
        sa.PrimaryKeyConstraint("position_id"),
    )
    op.create_table(
        "stored_edges",
        _reference("parent_id", "stored_positions"),
        *_required(sa.Integer, "move"),
        _reference("child_id", "stored_positions"),
        sa.PrimaryKeyConstraint("parent_id", "move"),
        sqlite_with_rowid=False,
    )
    op.create_index("edges_by_child", "stored_edges", ["child_id"])
    traits = ("ply", "turn", "winner", "plies", "twin_winner", "twin_plies")
    op.create_table(
        "stored_tallies",
        _reference("variant_id", "stored_variants"),
        *_required(sa.Integer, *traits, "boards", "classes"),
        sa.PrimaryKeyConstraint("variant_id", *traits),
    )
    op.create_table(
        "stored_games",
        _reference("variant_id", "stored_variants"),
        *_required(sa.Integer, "winner", "length"),
        *_required(sa.Text, "games", "classes"),
        sa.PrimaryKeyConstraint("variant_id", "winner", "length"),
    )
    op.create_table(
        "stored_chunks",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(sa.Integer, "checksum"),
        *_required(sa.LargeBinary, "data"),
    )
    for name, query in _VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")


def downgrade() -> None:
    for name in _VIEWS:
        op.execute(f"DROP VIEW {name}")
    for table in (
        "chunks",
        "games",
        "tallies",
        "edges",
        "values",
        "positions",
        "layers",
        "variants",
    ):
        op.drop_table(f"stored_{table}")
    op.execute("PRAGMA application_id = 0")
