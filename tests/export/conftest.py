import pytest


@pytest.fixture
def rows():
    """The rows of an export, as dictionaries."""

    def read(catalog, kind="positions", variant="classic", **options):
        return catalog.batches(kind, variant, **options).read_all().to_pylist()

    return read
