// Setting up a position by clicking. `order` lists the marked cells, oldest first.

import { get } from "../api.js";
import { nextGame } from "./actions.js";
import { leaveFor, shown, stopThinking } from "./session.js";

export function beginSetup() {
  const { board, ages } = shown.position;
  const marks = ["", ...board.replaceAll("/", "")];
  const order = [...marks.keys()].filter((cell) => cell && "XO".includes(marks[cell]));
  if (ages) order.sort((a, b) => ages[b - 1] - ages[a - 1]);
  stopThinking();
  shown.setup = { marks, order };
}

export function cycleCell(cell) {
  const { marks, order } = shown.setup;
  if (marks[cell] === "#") return;
  const cycle = [".", ...shown.rules.placed_tokens];
  marks[cell] = cycle[(cycle.indexOf(marks[cell]) + 1) % cycle.length];
  shown.setup.order = order.filter((other) => other !== cell);
  if (marks[cell] !== ".") shown.setup.order.push(cell);
}

export function clearSetup() {
  for (const cell of shown.setup.order.splice(0)) shown.setup.marks[cell] = ".";
}

export function setupBoard() {
  let cell = 0;
  return shown.position.board.replace(/[^/]/g, () => shown.setup.marks[++cell]);
}

export async function finishSetup(turn) {
  const { variant } = shown.game;
  const { order } = shown.setup;
  const board = setupBoard() + (shown.position.ages && order.length ? `@${order.join("-")}` : "");
  const { position } = await get("position", { variant, board, turn: shown.rules.own_tokens && turn });
  await leaveFor(nextGame(variant, { board: position }));
}
