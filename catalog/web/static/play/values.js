// What the server has proved, remembered by position. An answer can only ever be filed under the
// position that it is about, so a late one cannot show on another.

import { get } from "../api.js";

const SECONDS_FOR_EXTRAS = 2;

const lookups = new Map();
const lines = new Map();
const verdicts = new Map();

const key = (...parts) => parts.join(" ");

// A lookup; or, where the position was not solved, {moves, message} with whatever was.
export const valuesOf = (variant, position) => lookups.get(key(variant, position));

export const lineFrom = (variant, position) => lines.get(key(variant, position));

export const verdictOn = (variant, position, move) => verdicts.get(key(variant, position, move));

export function forget(variant, position) {
  for (const held of [lookups, lines]) held.delete(key(variant, position));
}

export async function findValues(variant, position, timeout, signal) {
  if (valuesOf(variant, position)) return;
  const found = await get("lookup", { variant, board: position, timeout }, signal).catch((error) => {
    if (error.code !== "not_built") throw error;
    return { moves: error.moves, message: error.message };
  });
  lookups.set(key(variant, position), found);
}

export async function findLine(variant, position, signal) {
  if (lineFrom(variant, position)) return;
  const asked = { variant, board: position, line: true, detail: "plies", timeout: SECONDS_FOR_EXTRAS };
  const { line, notes } = await get("lookup", asked, signal);
  lines.set(key(variant, position), { steps: line, notes: notes.filter((note) => note.includes(" line")) });
}

// Review those of the moves numbered from `from` up to `to` that have no verdict yet.
export async function findVerdicts({ variant, start, played }, from, to, signal) {
  const before = [start, ...played.map((step) => step.position)];
  const first = played.findIndex((step, at) => at >= from && at < to && !verdictOn(variant, before[at], step.move));
  if (first < 0) return;
  const moves = played.slice(first, to).map((step) => step.move);
  const asked = { variant, board: before[first], moves: moves.join(" "), timeout: SECONDS_FOR_EXTRAS };
  const review = await get("review", asked, signal);
  review.moves.forEach((verdict, at) => verdicts.set(key(variant, before[first + at], moves[at]), verdict));
}
