"""The build command."""

from typing import Annotated

from typer import Option

from catalog import Catalog

from .. import options
from ..options import Format, text
from ..views.variants import show_variants


def build(
    specs: options.Specs = None,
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
    show_variants(built, output)
