"""The routes. Each parses, calls the library, and answers with the CLI's JSON.

A lookup takes under a millisecond, so it runs on the event loop. Longer jobs run on threads, a few
at a time, and are refused past limits that keep them to seconds.
"""

import json
import re
from collections.abc import AsyncIterator, Callable
from functools import lru_cache, partial
from typing import Annotated, Any, Literal, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from catalog.analysis.answers import Matchup, Review
from catalog.analysis.players.roster import BUILT_IN
from catalog.export.dataset import Request as ExportRequest
from catalog.front import Catalog
from catalog.notation.moves import read_moves
from catalog.notation.tables.table import table_of
from catalog.query.answers import Count, GameCount, Lookup, Variant, VariantRules
from catalog.query.bulk import FileLookup, Hints
from catalog.query.state import read_state
from catalog.query.variant_rules import variant_rules
from catalog.support.errors import InputError, LimitError, one_of, require_extra
from catalog.web import downloads
from catalog.web.responses import SpellCheckedRoute, answer, cache_headers, unchanged
from catalog.web.schemas import json_content, query_of, responses

MAX_BOARDS = 10_000
MAX_BODY_BYTES = 4_000_000
MAX_MATCHUP_BOARDS = 25_000
MAX_REVIEWED_MOVES = 200

_JOBS_AT_ONCE = 2
_BATCH = {
    "type": "object",
    "properties": {
        "variant": {"type": "string", "examples": ["classic"]},
        "boards": {
            "type": "array",
            "maxItems": MAX_BOARDS,
            "items": {},
            "examples": [["X../.O./..."]],
        },
        "first": {"enum": ["x", "o"]},
        "turn": {"enum": ["x", "o"]},
    },
    "required": ["boards"],
}

Result = TypeVar("Result")
Spec = Annotated[str, Query(description="A preset, a spec or a built name.", examples=["classic"])]
Board = Annotated[str | None, Query(description="In any notation.", examples=["X../.O./..."])]
Keys = Annotated[list[str] | None, Query(description="Keys to group by, with commas or repeated.")]


class LookupQuery(BaseModel):
    """Validated in one call. FastAPI takes a fifth of a lookup's time to do it key by key."""

    variant: str | None = Field(None, description="Default: by the board's size.")
    board: Board = None
    moves: str | None = None
    first: str | None = None
    turn: str | None = None
    token: str | None = None
    numbering: str = "one"
    line: bool = False
    parents: bool = False
    witness: bool = False


def api_routes(catalog: Catalog) -> APIRouter:
    router, tablebases = APIRouter(route_class=SpellCheckedRoute), catalog._tablebases
    jobs = CapacityLimiter(_JOBS_AT_ONCE)

    async def in_turn(job: Callable[[], Result]) -> Result:
        return await to_thread.run_sync(job, limiter=jobs)

    @router.get("/api/lookup", responses=responses(Lookup), openapi_extra=query_of(LookupQuery))
    async def lookup(request: Request) -> Response:
        """The value of a position and of every move."""
        asked = LookupQuery.model_validate(dict(request.query_params))
        asked.variant = asked.variant or None
        job = partial(catalog.lookup, **vars(asked))
        size = len(asked.moves or "") + len(asked.board or "")
        quick = not (asked.line or asked.witness) and size < 200
        return answer(request, (job() if quick else await to_thread.run_sync(job)).to_dict())

    body = {"requestBody": {"required": True, **json_content(_BATCH)}}

    @router.post("/api/lookup", responses=responses(list[dict]), openapi_extra=body)  # type: ignore[type-arg]
    async def lookup_many(request: Request) -> Response:
        """Up to 10,000 boards. Each gets a row as in `ttt lookup --file`, with its own `error`."""
        given = await _batch(request)

        def job() -> Response:
            rules = tablebases.rules(given["variant"]) if given.get("variant") is not None else None
            if rules:
                tablebases.solved(rules)
            hints = Hints(given.get("first"), given.get("turn"))
            rows = FileLookup(
                tablebases, table_of(given["boards"], rules), rules, hints, strict=False
            )
            return answer(request, list(rows))

        return await in_turn(job)

    @router.get("/api/variants", responses=responses(list[Variant]))
    def variants(request: Request) -> Response:
        """The presets, built or not, and every other built variant."""
        return answer(request, [variant.to_dict() for variant in catalog.variants()])

    @router.get("/api/rules", responses=responses(VariantRules))
    def rules(request: Request, variant: Spec = "classic") -> Response:
        """What it takes to draw a variant: its cells, lines and links."""
        return answer(request, variant_rules(tablebases.rules(variant)).to_dict())

    @router.get("/api/count", responses=responses(list[Count]))
    def count(
        request: Request,
        variant: Spec = "classic",
        by: Keys = None,
        terminal: bool | None = None,
        ply: int | None = None,
        winner: str | None = None,
        swap: bool = False,
    ) -> Response:
        """Positions, grouped by any of ply, winner, turn, terminal and plies."""
        rows = catalog.count(variant, by=by, terminal=terminal, ply=ply, winner=winner, swap=swap)
        return answer(request, [row.to_dict() for row in rows])

    @router.get("/api/games", responses=responses(list[GameCount]))
    def games(request: Request, variant: Spec = "classic", by: Keys = None) -> Response:
        """Complete games, grouped by winner, length or both."""
        return answer(request, [row.to_dict() for row in catalog.games(variant, by=by)])

    @lru_cache(maxsize=512)
    def matchups(_build_id: int, *where: Any, **options: Any) -> list[dict[str, Any]]:
        return [row.to_dict() for row in catalog.odds(*where, **options)]

    @router.get("/api/odds", responses=responses(list[Matchup]))
    async def odds(
        request: Request,
        variant: str | None = None,
        board: Board = None,
        first_player: str | None = None,
        second_player: str | None = None,
        ties: str = "uniform",
        by_move: bool = False,
        moves: str | None = None,
        first: str | None = None,
        turn: str | None = None,
        numbering: str = "one",
    ) -> Response:
        """Exact odds between built-in players, in variants of up to 25,000 boards."""
        for player in {first_player, second_player} - {None}:
            one_of("player", player, BUILT_IN)
        options = {"moves": moves, "first": first, "turn": turn, "numbering": numbering}

        def job() -> list[dict[str, Any]]:
            state, _ = read_state(tablebases, variant or None, board, moves, first, turn, numbering)
            solved = tablebases.solved(state.game.rules)
            if solved.boards > MAX_MATCHUP_BOARDS:
                raise LimitError(
                    f"{solved.rules.name} has {solved.boards:,} boards, and match-ups are served "
                    f"for up to {MAX_MATCHUP_BOARDS:,}. Use the command ttt simulate."
                )
            where = solved.build_id, board, solved.rules.name
            return matchups(
                *where,
                first_player=first_player and first_player.strip(),
                second_player=second_player and second_player.strip(),
                ties=ties,
                by_move=by_move,
                **options,
            )

        return answer(request, await in_turn(job))

    @router.get("/api/review", responses=responses(Review))
    async def review(
        request: Request,
        moves: Annotated[str, Query(examples=["X1 O5 X9 O3 X7"])],
        variant: Spec = "classic",
        first: str | None = None,
        numbering: str = "one",
    ) -> Response:
        """A verdict and a reason for each move of a game of up to 200."""

        def job() -> Review:
            if len(read_moves(moves, tablebases.rules(variant), numbering)[0]) > MAX_REVIEWED_MOVES:
                raise LimitError(f"One request reviews at most {MAX_REVIEWED_MOVES} moves.")
            return catalog.review(moves, variant, first=first, numbering=numbering)

        return answer(request, (await in_turn(job)).to_dict())

    files: dict[str, Any] = {
        "content": {media_type: {} for media_type in downloads.MEDIA_TYPES.values()}
    }

    @router.get("/api/export", responses=responses(str) | {200: files}, response_class=Response)
    async def export(
        request: Request,
        variant: Spec = "classic",
        kind: Literal["positions", "moves", "games", "uci"] = "positions",
        format: Literal["csv", "jsonl", "json", "parquet"] = "csv",
        limit: Annotated[int | None, Query(ge=1, description="Stop after this many rows.")] = None,
        terminal: bool | None = None,
        ply: int | None = None,
        winner: str | None = None,
        classes: bool = False,
        swap: bool = False,
        split: str | None = None,
        sample: int | None = None,
        seed: int = 0,
    ) -> Response:
        """A dataset of up to 300,000 rows, or 10,000 from a packed variant, streamed."""
        if format == "parquet":
            require_extra("data", "Parquet", "pyarrow")
        wanted = ExportRequest(kind, terminal, ply, winner, classes, swap, split, sample, seed)
        dataset = await in_turn(
            lambda: downloads.checked_dataset(
                tablebases.solved(tablebases.rules(variant)), wanted, limit
            )
        )
        headers = cache_headers(
            f"{dataset.solved.build_id} {dataset.command()} {format} {limit}".encode()
        )
        name = re.sub(r"[^A-Za-z0-9]+", "-", dataset.solved.rules.name)
        headers["content-disposition"] = f'attachment; filename="{name}-{kind}.{format}"'

        async def pieces() -> AsyncIterator[bytes]:
            source = downloads.stream(dataset, format, limit)
            while (piece := await in_turn(partial(next, source, None))) is not None:
                yield piece

        media_type = downloads.MEDIA_TYPES[format]
        return unchanged(request, headers) or StreamingResponse(pieces(), 200, headers, media_type)

    @router.head("/healthz", include_in_schema=False)
    @router.get("/healthz", responses=responses(dict))
    def health(request: Request) -> Response:
        """200 while the catalogue can be read."""
        return answer(request, {"status": "ok", "variants": len(tablebases.built())})

    return router


async def _batch(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_BODY_BYTES:
            raise LimitError(f"A request's body is at most {MAX_BODY_BYTES:,} bytes.")
    try:
        given = json.loads(body, parse_constant=str)
    except (ValueError, RecursionError):
        raise InputError("The body is not JSON that can be read.") from None
    if not isinstance(given, dict) or not isinstance(given.get("boards"), list):
        raise InputError('Send {"variant": "classic", "boards": ["X../.O./..."]}.')
    if len(given["boards"]) > MAX_BOARDS:
        raise LimitError(f"One request takes at most {MAX_BOARDS:,} boards.")
    for key in given:
        one_of("key", key, _BATCH["properties"])
    return given
