from catalog.store.packed.chance.scheme import ChanceScheme as ChanceScheme
