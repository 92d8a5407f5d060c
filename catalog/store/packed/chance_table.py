from catalog.store.packed.chance.table import ChanceTable as ChanceTable
