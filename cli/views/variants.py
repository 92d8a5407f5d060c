"""Variants side by side."""

from collections.abc import Sequence

from catalog.query.answers import Variant

from ..options import Format
from ..output import print_answers, print_table


def show_variants(listed: Sequence[Variant], output: Format) -> None:
    if output != Format.table:
        print_answers(listed, output)
        return
    rows = [[v.variant, v.boards, v.classes, _value(v), v.storage] for v in listed]
    print_table(["variant", "boards", "classes", "value", "store"], rows)


def _value(variant: Variant) -> str:
    from .drawing import score_text

    if variant.score is None:
        return "unfinished: build resumes it, drop frees it" if variant.unfinished else "not built"
    if variant.winner is None:
        return f"score {score_text(variant.score)}"
    return "draw" if variant.winner == "draw" else f"{variant.winner} in {variant.plies}"
