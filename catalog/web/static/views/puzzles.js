// A puzzle is a won position from the export filters, played out against the best defence.

import { get } from "../api.js";
import { isProved, otherSide, player } from "../draw/words.js";
import { newGame } from "../play/game.js";
import { leaveFor, shown, values } from "../play/session.js";

const SECONDS_FOR_A_CANDIDATE = 1;

export async function newPuzzle(plies, oneRightMove) {
  const { variant, has_chance: hasChance } = shown.rules;
  if (hasChance) throw new Error("Puzzles are forced wins, so they need a variant without random tokens.");
  const [row] = await get("export", {
    variant,
    format: "json",
    outcome: "win",
    plies,
    safe_moves: oneRightMove && 1,
    sample: 1,
    seed: Math.floor(Math.random() * 2 ** 31),
    timeout: SECONDS_FOR_A_CANDIDATE,
  });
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
