"""Every position of the tic-tac-toe family, solved. Only the names here are public."""

from catalog.errors import CatalogError, InputError, NotBuiltError, StorageError, UnreachableError
from catalog.front import Catalog

__all__ = [
    "Catalog",
    "CatalogError",
    "InputError",
    "NotBuiltError",
    "StorageError",
    "UnreachableError",
]
