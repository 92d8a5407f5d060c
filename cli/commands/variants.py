"""The variants command."""

from catalog import Catalog

from .. import options
from ..options import Format
from ..output import say
from ..views.variants import show_variants


def variants(output: options.Output = Format.table, db: options.Db = None) -> None:
    """List the presets and the built variants: sizes, values and rules."""
    with Catalog(db) as catalog:
        listed = catalog.variants()
    show_variants(listed, output)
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
