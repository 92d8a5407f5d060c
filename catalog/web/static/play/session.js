// What is on show, and going from one game to the next.

import { get } from "../api.js";
import { isProved, withoutOptions } from "../draw/words.js";
import { addressOf, drawnToken, movesText, randomToken, withMoves, withToken } from "./game.js";
import { findLine, findValues, findVerdicts, forget, valuesOf } from "./values.js";

export const MAX_PLIES = 200;
const SECONDS = { usual: 10, machine: 3, longer: 30 };
// A table answers within this, so its board is drawn once, with its values.
const MILLISECONDS_BEFORE_THINKING = 120;

export const shown = {
  game: null,
  rules: null,
  position: null,
  variants: [],
  thinking: false,
  error: "",
  leftGame: false, // a game in progress was just replaced by another
  held: null, // the cell of a piece that has been picked up
  picked: null, // the token chosen, where the mover may pick
  setup: null, // the board being set up
};

let redraw = () => {};
let queue = Promise.resolve();
let studying = new AbortController();

export const whenChanged = (draw) => (redraw = draw);

export const values = () => valuesOf(shown.rules.variant, shown.position.position);

export const isOver = () => shown.position.result !== null || (shown.game.machine !== "" && shown.game.moves.length >= MAX_PLIES);

export const token = () => (shown.rules.has_chance ? drawnToken(shown.game) : shown.picked);

// The moves on offer: best first where there are values, and only those of the token in hand.
export function offered() {
  const moves = isOver() ? [] : values()?.moves ?? shown.position.moves;
  return moves.filter((move) => !token() || move.token === token());
}

// Actions run one after another, so a fast click always acts on the position that it follows.
export function act(action) {
  queue = queue.then(async () => {
    shown.error = "";
    const before = shown.position;
    try {
      await action();
    } catch (error) {
      shown.error = withoutOptions(error.message);
    }
    if (shown.position === before || shown.error) redraw();
  });
}

// Show a game, as a new entry of the browser's history or in place of the present one.
// If the server refuses it, nothing changes.
export async function go(game, { replace = false } = {}) {
  const { variant, board } = game;
  const [rules, position] = await Promise.all([
    variant === shown.rules?.variant ? shown.rules : get("rules", { variant }),
    get("position", { variant, board, moves: movesText(game.moves) }),
  ]);
  if (rules !== shown.rules) shown.variants = await get("variants").catch(() => shown.variants);
  const isUsualStart = !/[XO:]/.test(position.start);
  let settled = {
    ...game,
    variant: rules.variant,
    board: isUsualStart ? "" : position.start,
    moves: position.played.map(({ move }, at) => ({ ...game.moves[at], move })),
  };
  if (game.machine && rules.has_chance && !position.result && !drawnToken(settled)) {
    settled = withToken(settled, randomToken(rules, position.board));
  }
  const picksToken = !rules.own_tokens && !rules.has_chance;
  const picked = picksToken && game.machine && position.turn !== game.machine ? "X" : null;
  Object.assign(shown, { game: settled, rules, position, held: null, picked, setup: null, leftGame: false });
  history[replace ? "replaceState" : "pushState"](settled, "", addressOf(settled));
  study(game.machine ? SECONDS.machine : SECONDS.usual);
}

// Go to another game altogether, and offer the way back to one that was in progress.
export async function leaveFor(game) {
  const wasInProgress = shown.game.moves.length > 0;
  await go(game);
  shown.leftGame = wasInProgress;
}

export function stopThinking() {
  studying.abort();
  shown.thinking = false;
}

export function thinkLonger() {
  forget(shown.rules.variant, shown.position.position);
  study(SECONDS.longer);
}

// Ask for the position's values, and then for what else is shown. A newer position calls it off.
async function study(seconds) {
  stopThinking();
  const { signal } = (studying = new AbortController());
  const { position } = shown;
  const timer = setTimeout(redraw, MILLISECONDS_BEFORE_THINKING);
  shown.thinking = true;
  try {
    await findValues(position.variant, position.position, seconds, signal);
    signal.throwIfAborted();
  } catch (error) {
    if (signal.aborted) return;
    shown.error = withoutOptions(error.message);
  } finally {
    clearTimeout(timer);
  }
  shown.thinking = false;
  if (isMachinesTurn() && values()) act(() => shown.position === position && playForMachine());
  redraw();
  // The position stands without these, so a failure only leaves them out.
  for (const find of extras(position, signal)) await find().then(redraw, () => {});
}

// The requests for the best line, the chart and the verdicts, most wanted first.
function extras(position, signal) {
  const { variant, start, played } = position;
  const line = isProved(values()) && !shown.game.machine ? [() => findLine(variant, position.position, signal)] : [];
  if (values()?.source === "table") {
    return [() => findVerdicts(position, 0, played.length, signal), ...line, () => findValues(variant, start, SECONDS.machine, signal)];
  }
  if (!values()?.moves) return [];
  // A search is slowest in the opening, so it judges a move at a time, from the last.
  return [...line, ...played.map((_, at) => () => findVerdicts(position, at, at + 1, signal)).reverse()];
}

// In a puzzle the machine defends only while it is lost, so that a mistake stays on the board.
export function isMachinesTurn() {
  const { game, position } = shown;
  if (isOver() || position.turn !== game.machine) return false;
  return game.view !== "puzzles" || !isProved(values()) || ![game.machine, "draw"].includes(values().winner);
}

// Its reply shares a history entry with the move before, or Back would only make it reply again.
function playForMachine() {
  const moves = offered();
  const keepsValue = (move) => isProved(move) && move.winner === values().winner;
  const choices = [moves.filter((move) => move.best), moves.filter(keepsValue), moves.filter((move) => !isProved(move)), moves];
  const choice = choices.find((some) => some.length);
  const { move, best } = choice[Math.floor(Math.random() * choice.length)];
  return go(withMoves(shown.game, [{ move, byMachine: true, unproved: !best }]), { replace: true });
}
