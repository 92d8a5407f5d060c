"""From a spec to rules: merge its parts, refuse what makes no sense, drop the defaults."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from catalog.rules.options import BOARD, KEYS, read_option
from catalog.rules.variant import PRESETS, Rules, spell
from catalog.support.errors import InputError, LimitError, quoted, unknown

MAX_SPEC_LENGTH = 4096


@dataclass(frozen=True)
class RulesFile:
    """The unchecked options of a rules file, read from disk or recalled from the catalogue."""

    stem: str
    options: Mapping[str, object]


FindFile = Callable[[str], RulesFile | None]


def parse_spec(spec: str | list[str], find_file: FindFile = lambda part: None) -> Rules:
    """The rules that a spec, or its parts, name. `find_file` is asked about any unknown part."""
    parts = spec.split(",") if isinstance(spec, str) else spec
    if not isinstance(parts, list) or not any(str(part).strip() for part in parts):
        raise InputError("No variant given. Name one, as in classic or 4x4,k=3.")
    if sum(len(str(part)) + 1 for part in parts) > MAX_SPEC_LENGTH:
        raise LimitError(f"A spec is at most {MAX_SPEC_LENGTH:,} characters long.")
    inherited: list[tuple[str, Any]] = []
    explicit: list[tuple[str, Any]] = []
    stem = None
    for part in filter(None, (str(part).strip() for part in parts)):
        word = part.lower().replace("è", "e")
        key, equals, value = word.partition("=")
        if word in PRESETS:
            inherited += PRESETS[word].items()
        elif word == "gravity":
            explicit.append(("gravity", True))
        elif BOARD.fullmatch(word):
            explicit.append(("board", read_option("board", word)))
        elif equals and not word.endswith(".toml"):
            explicit.append((key.strip(), read_option(key.strip(), value)))
        elif file := find_file(part):
            if stem:
                raise InputError("A spec takes at most one rules file.")
            stem = file.stem
            inherited += _read_options(file.options).items()
        elif word[0].isdigit():
            read_option("board", word)
        elif word in KEYS:
            raise InputError(f"{word} needs a value: write {word}=…")
        else:
            raise unknown("variant", part, (*PRESETS, "gravity"))
    return _rules_from(_merge(inherited, explicit), stem)


def rules_from_json(text: str, stem: str | None) -> Rules:
    """The inverse of `Rules.to_json`."""
    return _rules_from(_read_options(stored_options(text)), stem)


def stored_options(text: str) -> dict[str, Any]:
    """The options in `Rules.to_json`, as a rules file would give them."""
    options: dict[str, Any] = json.loads(text)
    # A stored 3x3 board is left out as the default, but a file's own lines must name their board.
    if "lines" in options and "points" not in options:
        options.setdefault("board", [3, 3])
    return options


def _read_options(options: Mapping[str, object]) -> dict[str, Any]:
    return {key: read_option(key, value) for key, value in options.items()}


def _agree(options: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key, value in options:
        if merged.setdefault(key, value) != value:
            first, second = spell(key, merged[key]), spell(key, value)
            raise InputError(f"{first} and {second} disagree. Keep one of them.")
    return merged


def _merge(inherited: list[tuple[str, Any]], explicit: list[tuple[str, Any]]) -> dict[str, Any]:
    chosen, base = _agree(explicit), dict(inherited)
    if base.keys() & {"lines", "links"} and chosen.get("board") not in (None, base.get("board")):
        raise InputError(
            "A variant with its own lines or links, such as picaria or fano, cannot be resized. "
            f"Leave out {spell('board', chosen['board'])}."
        )
    return _agree(option for option in inherited if option[0] not in chosen) | chosen


def _rules_from(options: dict[str, Any], stem: str | None) -> Rules:
    rules = Rules(**options, stem=stem)
    _check_board(rules)
    _check_play(rules, options)
    plain = replace(rules, k=None, bag=None, links=None)
    return replace(
        rules,
        board=None if rules.board == (3, 3) else rules.board,
        k=None if rules.k == plain.row_length else rules.k,
        p=None if rules.p == Fraction(1, 2) else rules.p,
        bag=None if rules.bag == plain.bag_contents else rules.bag,
        links=None if rules.slides == replace(rules, links=None).slides else rules.links,
    )


def _check_board(rules: Rules) -> None:
    if rules.points and rules.board:
        raise InputError("A variant has a board or points, not both. Keep one of them.")
    if rules.points and not rules.lines:
        raise InputError("points needs lines, as in lines = [[1, 2, 3]].")
    if rules.lines and not (rules.points or rules.board):
        raise InputError("lines needs the number of points, as in points = 7.")
    goals = [key for key in ("k", "shape", "lines") if getattr(rules, key)]
    if len(goals) > 1:
        raise InputError(f"{goals[0]} and {goals[1]} both say what wins. Keep one of them.")
    for key in ("lines", "links"):
        for group in getattr(rules, key) or ():
            if strays := [point for point in group if not 1 <= point <= rules.cells]:
                raise InputError(
                    f"{quoted(list(group))} in {key} has the unknown point {strays[0]}. "
                    f"Points run from 1 to {rules.cells}."
                )
    sides = rules.sides or ()
    for key in ("gravity", "shape"):
        if getattr(rules, key) and len(sides) != 2:
            raise InputError(f"{key} needs a board of two dimensions, such as 4x4.")
    if rules.k and rules.k > max(sides):
        raise InputError(
            f"k={rules.k} is longer than every side of {rules.size}. Try k={max(sides)}."
        )
    if not rules.winning_sets:
        raise InputError(f"shape={rules.shape} does not fit on {rules.size}. Use a larger board.")


def _check_play(rules: Rules, given: dict[str, Any]) -> None:
    for key, tokens in (("p", "coin"), ("bag", "bag")):
        if key in given and rules.tokens != tokens:
            raise InputError(f"{key} needs tokens={tokens}. Try {tokens},{spell(key, given[key])}.")
    if rules.goal == "breaker" and not rules.owned:
        raise InputError(f"goal=breaker needs tokens=own, not tokens={rules.tokens}.")
    if not rules.pieces:
        if "move" in given:
            raise InputError(f"move needs pieces. Try pieces=3,move={rules.move}.")
        return
    if not rules.owned:
        raise InputError(f"Moving pieces need tokens=own, not tokens={rules.tokens}.")
    if rules.gravity or rules.goal == "breaker":
        other = "gravity" if rules.gravity else "goal=breaker"
        raise InputError(
            f"Moving pieces cannot be mixed with {other}. Leave out pieces or {other}."
        )
    if 2 * rules.pieces > rules.cells:
        raise InputError(
            f"{rules.pieces} pieces each do not fit on {rules.cells} cells. "
            f"Try pieces={max((rules.cells - 1) // 2, 1)}."
        )
    if rules.move == "slide" and not rules.slides:
        raise InputError("move=slide needs links, and this board has none. Try move=fly.")
