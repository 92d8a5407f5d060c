"""Two things that the option parser gets wrong, put right before it sees the arguments.

It reads the board `-ox------` as the option `-o` with a value, and of an option that is given
twice it silently takes the last.
"""

import re
from typing import Any

from catalog import InputError
from catalog.support.errors import quoted

_USUAL_MARKS = set("xobe")
_CELLS_OF_THE_SMALLEST_BOARD = 4
_NINE_CELLS_OR_MORE = "[-/a-zA-Z]{9,}"


def checked(command: Any, arguments: list[str]) -> list[str]:
    """One command's arguments, with the options first and everything else after `--`."""
    options = {
        flag: option
        for option in command.params
        if option.param_type_name == "option"
        for flag in (*option.opts, *option.secondary_opts)
    }
    takes_arguments = any(part.param_type_name == "argument" for part in command.params)
    flags: list[str] = []
    others: list[str] = []
    chosen: dict[str, str] = {}
    remaining = iter(arguments)
    for word in remaining:
        if word == "--":
            others += remaining
        elif (
            not word.startswith("-")
            or word == "-"
            or (takes_arguments and word not in options and _is_a_board(word, options))
        ):
            others.append(word)
        else:
            flags.append(word)
            flag, value = _split(word)
            if (option := options.get(flag)) is None:
                continue
            if value is None and not option.is_flag:
                if (value := next(remaining, None)) is None:
                    return flags
                flags.append(value)
            if not option.multiple:
                _choose_once(chosen, option, flag if value is None else value)
    return [*flags, "--", *others]


def _split(word: str) -> tuple[str, str | None]:
    """An option's flag, and the value that is joined to it, as in `--by=ply` and `-fjson`."""
    if word.startswith("--"):
        flag, equals, value = word.partition("=")
        return flag, value if equals else None
    return word[:2], word[2:] or None


def _is_a_board(word: str, options: dict[str, Any]) -> bool:
    # Words may follow the board, as in "-xo------ X to move".
    word = word.split()[0] if re.search(r"\s.*(move|turn|play)", word, re.IGNORECASE) else word
    letters = set(re.findall("[a-z]", word.lower()))
    if _split(word)[0] in options:
        if len(letters) <= 2 and re.fullmatch(_NINE_CELLS_OR_MORE, word):
            return True
        return letters <= set("xo") and len(word) >= _CELLS_OF_THE_SMALLEST_BOARD
    has_two_other_marks = len(letters) <= 2 and len(word) > _CELLS_OF_THE_SMALLEST_BOARD
    return letters <= _USUAL_MARKS or has_two_other_marks


def _choose_once(chosen: dict[str, str], option: Any, value: str) -> None:
    earlier = chosen.setdefault(option.name, value)
    if earlier != value:
        raise InputError(
            f"{option.opts[0]} is given twice: {quoted(earlier)} and {quoted(value)}. "
            "Keep one of them."
        )
