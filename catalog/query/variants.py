"""What a catalogue holds."""

from catalog.query.answers import Variant
from catalog.query.evaluate import spelled
from catalog.rules.variant import PRESETS, Rules
from catalog.store.shelf import Shelf


def describe(shelf: Shelf, rules: Rules) -> Variant:
    solved = shelf.find(rules)
    if not solved:
        return Variant(rules.name, rules.sentence, rules.size, built=False)
    (start,) = spelled(solved.game, solved.values(solved.game.start))
    classes = sum(tally.classes for tally in solved.tallies)
    about = rules.name, rules.sentence, rules.size
    return Variant(*about, True, solved.storage, solved.boards, classes, *start)


def list_variants(shelf: Shelf) -> list[Variant]:
    """The presets, built or not, then the other built variants."""
    every = dict.fromkeys([*map(shelf.rules, PRESETS), *shelf.built()])
    return [describe(shelf, rules) for rules in every]
