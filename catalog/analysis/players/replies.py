"""What another's player said, as weights for the legal moves."""

import math
import re
from fractions import Fraction
from functools import lru_cache
from typing import Any

from catalog.notation.moves import WrittenMove, read_moves
from catalog.notation.printing import move_names
from catalog.rules.game import PLACED, Game
from catalog.support.errors import InputError

_ROUNDED_TOTAL = 10**12
_SIMPLE_DENOMINATOR = 10_000
_FORMS = "Return a move, a list of move names, {move: probability}, or a number for each cell."


def shares_of(answer: Any, legal: list[int], game: Game, numbering: str) -> list[float]:
    """Each legal action's share. Raises InputError for an answer that is unreadable or illegal."""
    shares = [0.0] * len(legal)
    for move, share in _pairs(answer, legal, game, numbering):
        if not isinstance(share, int | float) or not 0 <= share < 1e300:
            raise InputError("a probability is a number from 0.")
        if share:
            written = (
                move if isinstance(move, WrittenMove) else _one_move(_text(move), game, numbering)
            )
            fitting = game.actions_like(written.source, written.cell, written.token)
            places = [legal.index(action) for action in fitting if action in legal]
            if len(places) != 1:
                names = " ".join(move_names(game, numbering)[action] for action in legal[:40])
                raise InputError(f"the legal moves are {names}.")
            shares[places[0]] += share
    if not any(shares):
        raise InputError(f"it names no move. {_FORMS}")
    return shares


def _pairs(answer: Any, legal: list[int], game: Game, numbering: str) -> list[Any]:
    if isinstance(answer, dict):
        return list(answer["shares"])
    if not isinstance(answer, list):
        return [] if answer is None else [(answer, 1)]
    if all(isinstance(item, str) for item in answer):
        return [(move, 1) for move in answer]
    if all(
        isinstance(item, list) and len(item) == 2 and isinstance(item[0], str) for item in answer
    ):
        return answer
    numbers = _flattened(answer)
    whole = all(type(number) is int for number in numbers)
    if whole and len(numbers) in (1, len(game.rules.sides or ())):
        return [(numbers if numbers[1:] else numbers[0], 1)]
    if len(numbers) == len(legal) and not whole:
        return list(
            zip((move_names(game, numbering)[action] for action in legal), numbers, strict=True)
        )
    if len(numbers) == game.cells and (not whole or set(numbers) <= {0, 1}):
        return [(WrittenMove("", None, PLACED, cell), share) for cell, share in enumerate(numbers)]
    raise InputError(_FORMS)


def _flattened(items: list[Any]) -> list[Any]:
    return [
        leaf for item in items for leaf in (_flattened(item) if isinstance(item, list) else [item])
    ]


def _text(move: Any) -> str:
    text = ",".join(map(str, move)) if isinstance(move, list) else str(move)
    return f"({text})" if re.fullmatch(r"\d+(?: *, *\d+)+", text) else text


@lru_cache(maxsize=4096)
def _one_move(text: str, game: Game, numbering: str) -> WrittenMove:
    moves = read_moves(text, game.rules, numbering)[0]
    if len(moves) != 1:
        raise InputError(f"that is not one move. {_FORMS}")
    return moves[0]


def whole_numbers(shares: list[float]) -> tuple[list[int], bool]:
    """Weights in proportion to the shares, and whether they are exactly so."""
    if len(set(shares) - {0}) == 1:
        return [int(share > 0) for share in shares], True
    shares = [share / math.fsum(shares) for share in shares]
    simple = [Fraction(share).limit_denominator(_SIMPLE_DENOMINATOR) for share in shares]
    total = math.lcm(*(fraction.denominator for fraction in simple))
    close = all(math.isclose(f, s, rel_tol=1e-12) for f, s in zip(simple, shares, strict=True))
    if close and total <= _ROUNDED_TOTAL:
        return [int(fraction * total) for fraction in simple], True
    weights = [math.ceil(share * _ROUNDED_TOTAL) for share in shares]
    weights[weights.index(max(weights))] += _ROUNDED_TOTAL - sum(weights)
    return weights, False
