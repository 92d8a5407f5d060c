"""What a catalogue holds."""

from catalog.query.answers import Layout, Variant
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


def layout(rules: Rules) -> Layout:
    lines, links = (
        tuple(tuple(cell + 1 for cell in cells) for cells in groups)
        for groups in (rules.winning_sets, rules.slides)
    )
    return Layout(
        variant=rules.name,
        rules=rules.sentence,
        cells=rules.cells,
        sides=rules.sides,
        lines=lines,
        links=links,
        tokens=rules.tokens,
        p=float(rules.coin_bias) if rules.tokens == "coin" else None,
        bag=rules.bag_contents if rules.tokens == "bag" else None,
        goal=rules.goal,
        gravity=rules.gravity,
        pieces=rules.pieces,
    )
