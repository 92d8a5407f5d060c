"""What a catalogue holds."""

from catalog.query.answers import Variant
from catalog.query.evaluate import spelled
from catalog.rules.variant import PRESETS, Rules
from catalog.store.tablebases import Tablebases


def describe(tablebases: Tablebases, rules: Rules) -> Variant:
    solved = tablebases.find(rules)
    if not solved:
        return Variant(
            rules.name,
            rules.sentence,
            rules.size,
            built=False,
            unfinished=rules in tablebases.unfinished(),
        )
    (start,) = spelled(solved.game, solved.values(solved.game.start))
    classes = sum(tally.classes for tally in solved.tallies)
    about = rules.name, rules.sentence, rules.size
    return Variant(*about, True, solved.storage, solved.boards, classes, **start._asdict())


def list_variants(tablebases: Tablebases) -> list[Variant]:
    """The presets, built or not, then the other built variants and any unfinished."""
    every = dict.fromkeys(
        [*map(tablebases.rules, PRESETS), *tablebases.built(), *tablebases.unfinished()]
    )
    return [describe(tablebases, rules) for rules in every]
