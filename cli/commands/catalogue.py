"""Commands that build, list and remove variants."""

from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Exit, Option

from catalog import Catalog
from catalog.query.answers import Variant

from .. import options
from ..options import Format, text
from ..output import print_answers, print_table, remark, say

Specs = Annotated[
    list[str] | None,
    Argument(metavar="[SPEC]...", help="Variants, as in 4x4,k=3.", show_default=False),
]


def build(
    specs: Specs = None,
    variant: Annotated[str | None, text("--variant", "-v", metavar="SPEC", help="As SPEC.")] = None,
    storage: Annotated[
        str | None, text("--storage", metavar="rows|packed", help="Default: chosen by size.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Build it again if it is built.")] = False,
    output: options.Output = Format.table,
    db: options.Db = None,
) -> None:
    """Enumerate, solve and store variants; with no SPEC, every preset."""
    from ..progress import shown_progress

    wanted = [*(specs or ()), *([] if variant is None else [variant])]
    with Catalog(db) as catalog, shown_progress() as progress:
        built = catalog.build(*wanted, storage=storage, force=force, progress=progress)
    _show_variants(built, output)


def variants(output: options.Output = Format.table, db: options.Db = None) -> None:
    """List the presets and the built variants: sizes, values and rules."""
    with Catalog(db) as catalog:
        listed = catalog.variants()
    _show_variants(listed, output)
    if output == Format.table:
        from rich.table import Table

        from ..output import console, printable

        rules = Table.grid(padding=(0, 2))
        for _ in range(2):
            rules.add_column(overflow="fold")
        for variant in listed:
            rules.add_row(printable(variant.variant), variant.rules)
        say()
        console().print(rules)


def drop(
    specs: Specs = None,
    variant: Annotated[str | None, text("--variant", "-v", metavar="SPEC", help="As SPEC.")] = None,
    db: options.Db = None,
) -> None:
    """Remove variants and give their disk space back."""
    with Catalog(db) as catalog:
        for name in catalog.drop(*specs or (), variant=variant):
            remark(f"Dropped {name}.")


def verify(
    variant: Annotated[
        str | None, text("--variant", "-v", metavar="SPEC", help="Default: every built variant.")
    ] = None,
    sample: Annotated[
        int | None, text("--sample", metavar="N", help="Check the values of only N positions.")
    ] = None,
    output: options.Output = Format.table,
    db: options.Db = None,
) -> None:
    """Check the file, the tallies, and that each value follows from its children."""
    from ..progress import shown_progress

    with Catalog(db) as catalog, shown_progress() as progress:
        checks = catalog.verify(variant, sample=sample, progress=progress)
    if output == Format.table:
        rows = [[c.variant, "ok" if c.ok else "FAILED", c.checked, c.complete] for c in checks]
        print_table(["variant", "result", "positions checked", "all"], rows)
        for check in checks:
            for problem in check.problems:
                say(f"{check.variant}: {problem}")
    else:
        print_answers(checks, output)
    raise Exit(0 if all(check.ok for check in checks) else 1)


def _show_variants(listed: Sequence[Variant], output: Format) -> None:
    if output != Format.table:
        print_answers(listed, output)
        return
    rows = [[v.variant, v.boards, v.classes, _value(v), v.storage] for v in listed]
    print_table(["variant", "boards", "classes", "value", "store"], rows)


def _value(variant: Variant) -> str:
    from ..views.drawing import score_text

    if variant.score is None:
        return "unfinished: build resumes it, drop frees it" if variant.unfinished else "not built"
    if variant.winner is None:
        return f"score {score_text(variant.score)}"
    return "draw" if variant.winner == "draw" else f"{variant.winner} in {variant.plies}"
