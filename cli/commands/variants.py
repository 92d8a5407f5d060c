"""The variants command."""

from catalog import Catalog

from .. import options
from ..options import Format
from ..progress import shown_progress


def variants(
    specs: options.Specs = None,
    timeout: options.SearchTimeout = 10,
    search: options.Search = True,
    output: options.Output = Format.table,
    db: options.Db = None,
) -> None:
    """List variants, or compare them. With no SPEC, the presets and what is built."""
    from ..views.variants import show_comparison, show_rules, show_variants

    with Catalog(db) as catalog, shown_progress() as progress:
        listed = catalog.variants(*specs or (), timeout=timeout, search=search, progress=progress)
    if specs and output == Format.table:
        show_comparison(listed)
        return
    show_variants(listed, output)
    if output == Format.table:
        show_rules(listed)
