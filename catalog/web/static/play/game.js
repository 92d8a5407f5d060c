// A game as plain data. It is kept in the browser's history, and its main parts in the address.
//
//   variant, board   the rules, and the position that it began from ("" for the empty board)
//   moves, ahead     the moves played, and those undone; each is {move, byMachine, unproved}
//   drawn            with random tokens, the token drawn after each number of moves
//   machine          the side that the machine plays, or ""
//   view             "", "puzzles", "grade" or "statistics"

import { query } from "../api.js";

const VIEWS = ["puzzles", "grade", "statistics"];

export function newGame(variant, parts = {}) {
  return { variant, board: "", moves: [], ahead: [], drawn: {}, machine: "", view: "", ...parts };
}

export function gameAt(address) {
  const given = new URLSearchParams(address.search);
  return newGame(given.get("variant") || "classic", {
    board: given.get("board") ?? "",
    moves: given.get("moves") ? [{ move: given.get("moves") }] : [],
    machine: ["first", "second"].find((side) => side === given.get("machine")) ?? "",
    view: VIEWS.find((view) => view === given.get("view")) ?? "",
  });
}

export const movesText = (moves) => moves.map((played) => played.move).join(" ");

export function addressOf({ variant, board, moves, machine, view }) {
  return `?${query({ variant, board, moves: movesText(moves), machine, view })}`;
}

export function withMoves(game, moves) {
  // Tokens already drawn stay drawn, so that undoing a move does not draw again.
  const drawn = Object.entries(game.drawn).filter(([after]) => after <= game.moves.length);
  return { ...game, moves: [...game.moves, ...moves], ahead: [], drawn: Object.fromEntries(drawn) };
}

export function afterMove(game, count) {
  const whole = [...game.moves, ...game.ahead];
  return { ...game, moves: whole.slice(0, count), ahead: whole.slice(count) };
}

export const drawnToken = (game) => game.drawn[game.moves.length] ?? null;

export const withToken = (game, token) => ({ ...game, drawn: { ...game.drawn, [game.moves.length]: token } });

export function randomToken(rules, board) {
  const [xs, os] = ["X", "O"].map((token, at) => rules.bag?.[at] - (board.split(token).length - 1));
  return Math.random() < (rules.bag ? xs / (xs + os) : rules.p) ? "X" : "O";
}
