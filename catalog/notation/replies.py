"""One move as a player gives it: alone, or somewhere in a language model's reasoning.

A reply is searched from its clearest part to its vaguest: an answer that it sets apart, then what
it says it plays, then all that it mentions. The first of these to name any move must name just one.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from catalog.notation.moves import (
    MOVE,
    MoveReader,
    OffBoardError,
    WrittenMove,
    lower_case,
    move_reader,
    without_decimal_zeros,
)
from catalog.notation.phrases import move_in_object
from catalog.rules.variant import Rules
from catalog.support.errors import InputError, quoted

_LONGEST_REPLY = 20_000
_CLAUSE = r"((?:[^.!?\n]|\.(?=[0-9])){1,80})"
_REST_OF_THE_PHRASE = r"(?:[^.,;!?\n]|, ?(?=[0-9])){0,40}"

_FINAL_ANSWERS = [
    re.compile(r"\\boxed\{(?:\\text\w*\{)?([^{}]{1,40})\}"),
    re.compile(r"<(?:answer|move|action)>([^<]{1,200}|\s*<[^<>/]{1,20}>\s*)</"),
    re.compile(rf"final (?:answer|move|choice)\W{{0,4}}(?:is\b)?[:*\s]{{0,8}}{_CLAUSE}"),
]
"""Of several, the last counts."""
_CHOICES = [
    re.compile(
        r"(?<!last )(?<!'s )(?<!your )"
        rf"\b(?:answer|move|action|choice|response)[*\"]{{0,2}} ?[:=][*\s]{{0,8}}{_CLAUSE}"
    ),
    re.compile(
        rf"\b(?:answer|(?:my|best|next|optimal|winning) (?:move|choice)) (?:is|will be)\b{_CLAUSE}"
    ),
    re.compile(
        r"(?<!if )\bi(?:'ll|'d| will| would| must| should|'m going to)? "
        rf"(?:choose|pick|select|play|place|put|take|move|mark|drop|go|respond)\b{_CLAUSE}"
    ),
    # A move on a line of its own, and then the explanation
    re.compile(r"\A([^\s.]{1,8})\n\n(?=[a-z*])"),
    re.compile(r"((?<![a-z\]])\[[^][]{1,12}\]|<c[0-9]{1,2}r[0-9]{1,2}>)"),
    re.compile(r"\*\*([^*\n]{1,40})\*\*"),
]
_REASON = re.compile(
    r"\b(?:because|since|as|so|which|instead|rather|not|over|and (?=win|block)"
    r"|to (?=block|win|stop|prevent|complete|create|make|connect))\b|, (?=[a-z]+ing\b)"
    r"|\((?=block|win|stop)"
)
_NOT_A_MOVE = re.compile(
    r"\b(?:player|option|step|turn) [0-9]+|[0-9]+x[0-9x]+|[0-9]+[ -]in[ -]a[ -]row|[0-9]+\.[0-9]+"
    r"|[0-9]+ (?:more|moves?|marks|ways|threats|plies|lines|seconds|in a line)|[0-9]+%"
    r"|\bconnect[ -]?4|\b(?:move|turn) #[0-9]+|\bafter move [0-9]+|#div/0"
)
_EARLIER_MOVE = re.compile(
    r"\b(?:(?:opponent|[xo]|you|they)(?: has| have| just)? (?:played|took|chose|placed)"
    rf"|opponent (?:plays|move)|(?:opponent's|previous|last) move)\b{_REST_OF_THE_PHRASE}"
)
_RELATIVE_PLACE = re.compile(
    r"\b(?:(?:left|right) of|(?:next|adjacent) to|above|below|beside|opposite|anything but|except)"
    rf"\b{_REST_OF_THE_PHRASE}"
)
_DOUBT = re.compile(
    r"\b(?:not|cannot|avoid|never|already|occupied|taken|illegal|invalid|error)\b|n't\b"
)
_TAKEN_BACK = re.compile(r"\bbut\b.*\b(?:already|occupied|taken|illegal|invalid)\b")
_BARE_COORDINATES = re.compile(
    r"(?<![\w(\[,])(?<!, )[0-9]{1,2}(?:, ?[0-9]{1,2}){1,2}(?![\w)\]]|, ?[0-9])"
)
_MENTION = re.compile(rf"(?<![\w'-]){MOVE.pattern}(?![a-z])")


def read_reply(reply: object, rules: Rules, numbering: str | None = None) -> WrittenMove:
    """The one move that a reply chooses.

    Raises InputError if it names none or might mean several, and OffBoardError, a kind of it, for
    a place that the board does not have.
    """
    reader = move_reader(rules, numbering)
    text = _as_text(reply)
    for parts in _parts(text):
        moves = _moves_in(parts, reader)
        if len(moves) > 1:
            one, other = (move.text for move in moves[:2])
            raise InputError(f"{quoted(reply)} is ambiguous: it may mean {one} or {other}.")
        if moves:
            return moves[0]
    raise InputError(f"{quoted(reply)} names no move.")


def _as_text(reply: object) -> str:
    if hasattr(reply, "tolist"):
        reply = reply.tolist()
    if isinstance(reply, list | tuple):
        reply = ",".join(map(str, reply))
    # The answer comes after the thinking.
    text = lower_case(str(reply)[-_LONGEST_REPLY:]).rpartition("</think>")[2]
    # Thinking that was cut short has chosen nothing.
    return without_decimal_zeros(text.partition("<think>")[0]).strip()


def _parts(text: str) -> Iterator[list[str]]:
    """The parts of a reply that may hold its move, the clearest kind first."""
    for pattern in _FINAL_ANSWERS:
        yield pattern.findall(text)[-1:]
    objects = map(move_in_object, re.findall(r"\{[^{}]{1,2000}\}", text))
    yield [move for move in objects if move][-1:]
    if re.fullmatch(r"[xo] (?:played|took|chose|placed) [^.,;\n]{1,30}\.?", text):
        yield [text]  # All that a log says of the move itself.
    text = _EARLIER_MOVE.sub(" ", text)
    for pattern in _CHOICES:
        choices = [_REASON.split(part)[0] for part in pattern.findall(text)]
        yield [choice for choice in choices if not _TAKEN_BACK.search(choice)]
    if not _DOUBT.search(text):
        yield [text]


def _moves_in(parts: list[str], reader: MoveReader) -> list[WrittenMove]:
    """The different moves that the parts name."""
    moves: dict[tuple[int, int], WrittenMove] = {}
    off_board = None
    for part in parts:
        for mention in _mentions(part, reader):
            try:
                move = reader.move_of(mention)
            except OffBoardError as error:
                off_board = error
                continue
            except InputError:
                continue
            if reader.traits.own_tokens and mention[0] != mention.string:
                # In a sentence, the X before a cell need not be the mover's.
                move = replace(move, token=None)
            moves.setdefault((move.source, move.cell), move)
    if off_board and moves:
        raise InputError(f"The reply is ambiguous: it names a cell, and also this. {off_board}")
    if off_board:
        raise off_board
    return list(moves.values())


def _mentions(part: str, reader: MoveReader) -> Iterator[re.Match[str]]:
    # In "the cell below the centre", the place that is named is not the one meant.
    part = _RELATIVE_PLACE.sub(" ", _NOT_A_MOVE.sub(" ", part)).strip()
    part = re.sub(r"\b[a-z_]{2,20}(?=\()", r"\g<0> ", part)
    if re.fullmatch(r"-[0-9]+", part):
        raise OffBoardError(f"There is no cell {part}.")
    if reader.by_column and (letter := re.fullmatch(r"(?:column )?\W?([a-n])\W?", part)):
        part = reader.column_lettered(letter[1])
    if spaced := re.fullmatch(r"([xo] )?[(\[]?([0-9]{1,2}(?: +[0-9]{1,2}){1,2})[)\]]?", part):
        part = f"{spaced[1] or ''}({','.join(spaced[2].split())})"
    part = reader.in_plain_forms(part)
    if reader.traits.pieces_move:
        part = re.sub(r"(?<=[0-9)]) ?(?:to|→|->) ?(?=[0-9(]|[a-z][0-9])", "-", part)
    else:
        part = re.sub(r"(?<![0-9-])([0-9]{1,2})-([0-9]{1,2})(?![0-9-])", r"\1,\2", part)
        part = _BARE_COORDINATES.sub(r"(\g<0>)", part)
    # A row alone, as in "this wins row 2", is no move.
    return _MENTION.finditer(re.sub(r"\b(?:row|line) [0-9]+", " ", part))
