// A puzzle is a won position from the export filters, played out against the best defence.

import { get } from "../api.js";
import { isProved, otherSide, player } from "../draw/words.js";
import { newGame } from "../play/game.js";
import { act, leaveFor, shown, values } from "../play/session.js";

const SECONDS_FOR_A_CANDIDATE = 1;

// The request for a puzzle that has not come yet, with the `variant` that it is for.
let hunt = null;

export const isFindingPuzzle = () => hunt?.variant === shown.rules.variant && shown.game.view === "puzzles";

// A searched variant can take many seconds, so the page goes on answering meanwhile.
export function newPuzzle(plies, oneRightMove) {
  const { variant, has_chance: hasChance } = shown.rules;
  if (hasChance) throw new Error("Puzzles are forced wins, so they need a variant without random tokens.");
  hunt?.request.abort();
  const own = (hunt = { variant, request: new AbortController() });
  const rows = get("export", {
    variant,
    format: "json",
    outcome: "win",
    plies,
    safe_moves: oneRightMove && 1,
    sample: 1,
    seed: Math.floor(Math.random() * 2 ** 31),
    timeout: SECONDS_FOR_A_CANDIDATE,
  }, own.request.signal);
  const arrive = () => hunt === own && act(() => hunt === own && openPuzzle(rows));
  rows.then(arrive, arrive);
}

async function openPuzzle(rows) {
  const isWanted = isFindingPuzzle();
  hunt = null;
  if (!isWanted) return;
  const { variant } = shown.rules;
  const [row] = await rows;
  if (!row) throw new Error(`No such puzzle was found in ${variant}. Try another length.`);
  await leaveFor(newGame(variant, { board: row.position, machine: otherSide(row.turn), view: "puzzles" }));
}

export function puzzlePrompt() {
  const { game, position } = shown;
  const solver = otherSide(game.machine);
  const found = values();
  if (position.result === solver) return "Solved!";
  if (position.result || (isProved(found) && found.winner !== solver)) return "That throws the win away. Undo, and try again.";
  if (position.turn !== solver) return "The machine is defending…";
  const length = found?.plies ? ` in ${found.plies} ${found.plies === 1 ? "ply" : "plies"}` : "";
  return `${game.moves.length ? "Right. " : ""}${player(position, solver)} to move and win${length}.`;
}
