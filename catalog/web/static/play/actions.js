// What each control of a game does.

import { get } from "../api.js";
import { sourceOf } from "../draw/board.js";
import { otherSide } from "../draw/words.js";
import { afterMove, newGame, randomToken, withMoves, withToken } from "./game.js";
import { go, leaveFor, offered, shown, token } from "./session.js";

export const play = (moves) => go(withMoves(shown.game, moves.map(({ move }) => ({ move }))));

export async function clickCell(cell) {
  const { rules, position, game, held } = shown;
  if (position.turn === game.machine) return;
  if (offered().some((move) => sourceOf(move, rules) === cell)) {
    shown.held = held === cell ? null : cell;
    return;
  }
  const columns = rules.sides?.at(-1);
  const lands = (move) => (rules.gravity ? (move.cell - cell) % columns === 0 : move.cell === cell);
  let fits = offered().filter((move) => lands(move) && (held === null || sourceOf(move, rules) === held));
  if (!fits.length) return;
  if (fits.length > 1 && sourceOf(fits[0], rules)) throw new Error("Several pieces can go there. Pick one up first.");
  if (rules.has_chance && !token()) {
    const drawn = randomToken(rules, position.board);
    fits = fits.filter((move) => move.token === drawn);
  }
  await play(fits.slice(0, 1));
}

export async function chooseToken(chosen) {
  if (shown.rules.has_chance) await go(withToken(shown.game, chosen), { replace: true });
  else shown.picked = chosen;
}

export const drawToken = () => chooseToken(randomToken(shown.rules, shown.position.board));

// The number of moves that a step back (-1) or on (+1) leaves, past any turn of the machine's.
// Undefined if there is no such step.
export function restingPlace(direction) {
  const { game, position } = shown;
  const machineMovesNext = game.machine === otherSide(position.turn);
  const whole = game.moves.length + game.ahead.length;
  let count = game.moves.length + direction;
  if (machineMovesNext && count !== whole) count += direction;
  return count >= 0 && count <= whole ? count : undefined;
}

export const jumpTo = (count) => count !== undefined && go(afterMove(shown.game, count));

// The machine keeps its side in the next game, unless it had it only to defend a puzzle.
export const nextGame = (variant, parts = {}) => newGame(variant, { machine: shown.game.view === "puzzles" ? "" : shown.game.machine, ...parts });

export const restart = () => (shown.game.view === "puzzles" ? jumpTo(0) : leaveFor(nextGame(shown.game.variant)));

export const chooseVariant = (spec) => leaveFor(nextGame(spec, { view: shown.game.view }));

// Text that is no board may be a list of moves.
export async function paste(text) {
  if (!text.trim()) return;
  const { variant } = shown.game;
  const position = await get("position", { variant, board: text }).catch((asBoard) => {
    if (asBoard.code !== "not_understood") throw asBoard;
    return get("position", { variant, moves: text }).catch((asMoves) => {
      throw asMoves.code === "not_understood" && !asBoard.message.includes("--moves") ? asBoard : asMoves;
    });
  });
  await leaveFor(nextGame(variant, { board: position.start, moves: position.played.map(({ move }) => ({ move })) }));
  shown.position.notes = position.notes;
}
