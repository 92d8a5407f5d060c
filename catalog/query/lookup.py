"""The value of one position and of each of its moves."""

import numpy as np

from catalog.notation.printing import print_boards, print_keys
from catalog.query.answers import Lookup, Move, Odds, Step, Tokens
from catalog.query.evaluate import OUTCOMES, evaluate, outcomes, spelled
from catalog.query.reading import position_texts
from catalog.query.state import GameState
from catalog.query.variant_rules import variant_rules
from catalog.rules.positions import TOKENS, WINNERS, Array, O, Positions
from catalog.rules.variant import Rules
from catalog.solve.evaluation import Evaluation
from catalog.store.table import StoredTable
from catalog.support.errors import InputError, UnreachableError, one_of


def drawn_token(rules: Rules, token: str | None) -> int | None:
    if token is None:
        return None
    drawn = "xo".index(one_of("--token", token, ("x", "o")))
    if not rules.chance:
        hint = " Use --turn for who is to move." if rules.owned else ""
        raise InputError(f"--token needs random tokens, and {rules.name} has none.{hint}")
    return drawn


def look_up(
    solved: StoredTable,
    state: GameState,
    token: int | None = None,
    line: bool = False,
    parents: bool = False,
    witness: bool = False,
) -> Lookup:
    game, rules, began = solved.game, solved.rules, state.began
    position, notes = state.position, list(state.notes)
    evaluation = evaluate(solved, position)
    order = _ranked(evaluation, token)

    family = Positions.join((position, evaluation.children[order]))
    seen = family.swapped() if began else family
    marks = np.array([seen.x[0], seen.o[0]])
    twins = Positions(marks, marks[::-1], np.zeros_like(marks))
    plain, twin = print_keys(rules, game.symmetry.canonical(twins))
    boards = print_boards(rules, seen)
    texts = position_texts(solved, family, began, boards)

    after = evaluation.after[order].one_ply_earlier()
    actions = evaluation.moves.action[order]
    moves = tuple(
        Move(
            state.name(action),
            cell + 1,
            TOKENS[action & 1 ^ began],
            board,
            text,
            best,
            OUTCOMES[outcome] if outcome >= 0 else None,
            *value,
            None,
        )
        for action, cell, board, text, best, outcome, value in zip(
            actions.tolist(),
            game.cell[actions].tolist(),
            boards[1:],
            texts[1:],
            evaluation.best[order].tolist(),
            outcomes(after.winner, position.turn).tolist(),
            spelled(game, after),
            strict=True,
        )
    )
    (value,) = spelled(game, evaluation.values)
    if token is not None and moves:
        odds = after.odds[evaluation.best[order]].mean(axis=0)
        value = value._replace(score=moves[0].score, odds=Odds(*odds.tolist()))
    best_line = _best_line(solved, state, token, notes) if line else None
    return Lookup(
        variant=rules.name,
        board=boards[0],
        position=texts[0],
        canonical=plain,
        swap_canonical=min(plain, twin),
        turn=WINNERS[position.turn[0]],
        ply=int(position.x[0] | position.o[0]).bit_count(),
        tokens=Tokens(*("OX" if began == O else "XO")) if rules.owned else None,
        terminal=not len(evaluation.moves),
        winner=value.winner,
        plies=value.plies,
        score=value.score,
        odds=value.odds,
        moves=moves,
        notes=tuple(notes),
        line=best_line,
        parents=_steps(solved, state, *_parents(solved, position)) if parents else None,
        witness=_witness(solved, state) if witness else None,
        source="table",
        complete=True,
        plies_at_most=None,
        ages=None,
        next_to_vanish=None,
        rules=variant_rules(rules, state.numbering),
        _rules=rules,
    )


def _ranked(evaluation: Evaluation, token: int | None) -> Array:
    order = evaluation.ranking()
    if token is None or not len(order):
        return order
    drawn: Array = order[evaluation.game.token[evaluation.moves.action[order]] == token]
    if not len(drawn):
        raise UnreachableError(f"{TOKENS[token]} has no chance of being drawn here.")
    return drawn


def _steps(
    solved: StoredTable, state: GameState, actions: list[int], positions: Positions
) -> tuple[Step, ...]:
    texts = position_texts(solved, positions, state.began)
    return tuple(Step(state.name(a), text) for a, text in zip(actions, texts, strict=True))


def _identity(position: Positions) -> tuple[int, int, int]:
    return int(position.x[0]), int(position.o[0]), int(position.turn[0])


def _best_line(
    solved: StoredTable, state: GameState, token: int | None, notes: list[str]
) -> tuple[Step, ...]:
    path, actions = [state.position], []
    met = {_identity(path[0])}
    while len(order := _ranked(evaluation := evaluate(solved, path[-1]), token)):
        actions.append(int(evaluation.moves.action[order[0]]))
        path.append(evaluation.children[order[:1]])
        token = None
        if _identity(path[-1]) in met:
            notes.append("Best play never ends: the line stops at its first repetition.")
            break
        met.add(_identity(path[-1]))
    if solved.rules.chance and actions:
        notes.append("The line lets each mover draw the token that suits them best.")
    return _steps(solved, state, actions, Positions.join(path)[1:])


def _parents(solved: StoredTable, position: Positions) -> tuple[list[int], Positions]:
    actions, before = solved.game.last_moves(position)
    reachable = solved.probe(before).found
    return actions[reachable].tolist(), before[reachable]


def _witness(solved: StoredTable, state: GameState) -> tuple[Step, ...]:
    """A shortest game that leads to the position, found backward and by fewest marks first."""
    queue: list[tuple[list[int], list[Positions]]] = [([], [state.position])]
    met = set()
    while queue:
        actions, path = queue.pop(0)
        if not path[0].ply[0]:
            return _steps(solved, state, actions, Positions.join(path)[1:])
        last_actions, before = _parents(solved, path[0])
        for index in np.argsort(before.ply, kind="stable").tolist():
            parent = before[index : index + 1]
            longer = [last_actions[index], *actions], [parent, *path]
            if parent.ply[0] < path[0].ply[0]:
                queue = [longer]
                break
            if _identity(parent) not in met:
                met.add(_identity(parent))
                queue.append(longer)
    raise solved.lost("a position has no parent")
