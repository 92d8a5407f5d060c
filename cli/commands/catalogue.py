"""Commands that check, copy and remove what is built."""

from typing import Annotated

from typer import Exit, Option

from catalog import Catalog

from .. import options
from ..options import Format, text
from ..output import print_answers, print_table, remark, say


def drop(
    specs: options.Specs = None,
    variant: options.OneMoreSpec = None,
    db: options.Db = None,
) -> None:
    """Remove variants and their proofs, and free their disk space."""
    with Catalog(db) as catalog:
        for name in catalog.drop(*specs or (), variant=variant):
            remark(f"Dropped {name}.")


def copy(
    to: Annotated[str, Option(metavar="PATH", help="The other catalogue, new or not.")],
    specs: options.Specs = None,
    variant: options.OneMoreSpec = None,
    force: Annotated[bool, Option("--force", help="Replace those that are there already.")] = False,
    db: options.Db = None,
) -> None:
    """Copy built variants into another catalogue. Nothing is solved again."""
    from ..progress import shown_progress

    wanted = [*(specs or ()), *([] if variant is None else [variant])]
    with Catalog(db) as catalog, shown_progress() as progress:
        copied = catalog.copy(*wanted, to=to, force=force, progress=progress)
    for name in copied:
        remark(f"Copied {name} to {to}.")
    if not copied:
        remark(f"Nothing to copy: {to} has them already. --force replaces them.")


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
    """Check the catalogue. That is the file, the tallies, the values and some proofs."""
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
