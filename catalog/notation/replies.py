"""One move as a player gives it: alone, or in a language model's sentence."""

from catalog.notation.moves import WrittenMove, read_moves
from catalog.rules.variant import Rules
from catalog.support.errors import InputError, quoted


def read_reply(reply: object, rules: Rules, numbering: str = "one") -> WrittenMove:
    """The one move that a reply chooses. Raises InputError if it names none, or several."""
    moves = read_moves(reply, rules, numbering)[0]
    if len(moves) != 1:
        raise InputError(f"{quoted(reply)} is not one move.")
    return moves[0]
