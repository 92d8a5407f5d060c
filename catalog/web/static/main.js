// The explorer's state, and what each control does to it.

import { get, query } from "./api.js";
import { drawBoard } from "./board.js";
import { byId, html, show } from "./dom.js";
import { drawChart, drawHistory, drawLine, drawMoves } from "./panels.js";
import { statistics } from "./statistics.js";
import { player, verdict } from "./words.js";

const MAX_PLIES = 200;

// `steps` is the game, each a move and the answer after it, and `now` indexes the one on show.
// `machine` is the side that the machine plays, if any.
const state = { variants: [], rules: null, steps: [], now: 0, token: null, held: null, machine: "", view: "" };

const current = () => state.steps[state.now].answer;
const chance = () => ["coin", "bag"].includes(state.rules.tokens);
const over = () => current().terminal || (state.machine !== "" && state.now >= MAX_PLIES);
const offered = () => current().moves.filter((move) => !state.token || move.token === state.token);
const lookUp = (variant, board) => get("lookup", { variant, board, line: true });

// Actions run one after another, so a fast click always acts on the position that it follows.
let queue = Promise.resolve();
function act(action) {
  queue = queue.then(async () => {
    try {
      await action();
      await letMachineMove();
      byId("error").hidden = true;
    } catch (error) {
      // Advice about the command's options is of no use here.
      show("error", error.message.split(/(?<=\.) /).filter((sentence) => !/ --[a-z]/.test(sentence)).join(" "));
      byId("error").hidden = false;
    }
    if (state.rules) draw();
  });
}

async function open(variant, board = "", moves = []) {
  const [variants, rules] = await Promise.all([get("variants"), get("rules", { variant })]);
  const answer = await lookUp(rules.variant, board);
  Object.assign(state, { variants, rules, steps: [{ answer }] });
  goTo(0);
  if (state.view) showStatistics();
  for (const name of moves) {
    const move = current().moves.find((legal) => legal.move === name);
    if (!move) throw new Error(`${name} is not a legal move here.`);
    await play([move]);
  }
}

function goTo(now) {
  Object.assign(state, { now, held: null, token: null });
  // The token is kept with the step, so that undoing a move does not draw again.
  if (state.machine && chance() && !over()) state.token = state.steps[now].drawn ??= drawToken();
}

async function play(moves) {
  const answers = await Promise.all(moves.map((move) => lookUp(state.rules.variant, move.position)));
  state.steps.splice(state.now + 1, Infinity, ...moves.map(({ move }, at) => ({ move, answer: answers[at] })));
  goTo(state.steps.length - 1);
}

function drawToken() {
  const { p, bag } = state.rules;
  const left = ["X", "O"].map((token, at) => bag?.[at] - (current().board.split(token).length - 1));
  return Math.random() < (bag ? left[0] / (left[0] + left[1]) : p) ? "X" : "O";
}

async function letMachineMove() {
  if (!state.rules || over() || current().turn !== state.machine) return;
  const best = offered().filter((move) => move.best);
  await play([best[Math.floor(Math.random() * best.length)]]);
}

// The first step from `to` on that is not the machine's to move from; undefined if there is none.
function resting(to, direction) {
  const answer = state.steps[to]?.answer;
  return answer?.turn === state.machine && !answer.terminal ? resting(to + direction, direction) : answer && to;
}

const step = (direction) => goTo(resting(state.now + direction, direction) ?? state.now);

async function clickCell(cell) {
  if (over()) return;
  const piece = offered().some((move) => move.move.slice(1).startsWith(`${cell}-`));
  const fits = offered().filter((move) => move.cell === cell && (!state.held || move.move.slice(1) === `${state.held}-${cell}`));
  if (piece) state.held = state.held === cell ? null : cell;
  else if (fits.length === 1) await play(fits);
  else if (fits.length && state.rules.pieces) throw new Error("Several pieces can go there. Pick one up first.");
  else if (fits.length) {
    const token = chance() ? drawToken() : fits[0].token;
    await play(fits.filter((move) => move.token === token));
  }
}

// Text that is no board may be a list of moves.
async function paste(text) {
  const { variant } = state.rules;
  try {
    await open(variant, text);
  } catch (error) {
    if (error.code !== "not_understood") throw error;
    const game = await get("review", { variant, moves: text }).catch((other) => {
      throw other.code === "not_understood" && !error.message.includes("--moves") ? error : other;
    });
    const start = game.tokens?.first === "O" ? `${".".repeat(state.rules.cells)}:oo` : "";
    await open(variant, start, game.moves.map((move) => move.move));
  }
}

function drawTokens() {
  const tokens = over() ? [] : [...new Set(current().moves.map((move) => move.token))].sort().reverse();
  const choose = (id, name, pick, pressed) =>
    html("button", { id, "aria-pressed": pressed, onclick: () => act(() => (state.token = pick())) }, name);
  if (state.rules.tokens === "free" && state.machine) state.token ??= "X";
  if (!tokens.length || !(state.rules.tokens === "free" || (chance() && !state.machine))) return show("tokens");
  show("tokens", "Token",
    !state.machine && choose("token-either", "Either", () => null, state.token === null),
    tokens.map((token) => choose(`token-${token}`, token, () => token, state.token === token)),
    chance() && choose("token-draw", "Draw one", drawToken, null),
    !state.token && html("span", { class: "aside" }, chance() ? "A click draws one." : "A click plays the better."));
}

function prompt(answer) {
  if (over()) return `A draw: the game reached ${MAX_PLIES} plies.`;
  const last = state.steps[state.now].move;
  const yours = chance() ? `You drew ${state.token}.` : `Your move, as ${player(answer, answer.turn)}.`;
  return (last ? `The machine played ${last}. ` : "") + yours;
}

function draw() {
  const { rules, steps, now, held } = state;
  const [answer, focused] = [current(), document.activeElement.id];
  const hints = !state.machine || answer.terminal;
  const playLine = (moves) => act(() => current() === answer && play(moves));
  const jump = (to) => act(() => goTo(resting(to, 1) ?? to));
  const aboutLine = (note) => note.includes(" line");

  show("variant", state.variants.filter((entry) => entry.built).map((entry) => html("option", {}, entry.variant)));
  byId("variant").value = rules.variant;
  show("rules", rules.rules);
  drawTokens();
  show("verdict", hints ? verdict(answer, rules, state.token) : prompt(answer));
  show("notes", now === 0 && answer.notes.filter((note) => !aboutLine(note)).join(" "),
    rules.pieces && answer.ply === 2 * rules.pieces && !over() && " Pick up a piece, then put it down.");
  show("position", answer.position);
  drawBoard({ rules, answer, moves: over() ? [] : offered(), held, hints }, (cell) => act(() => clickCell(cell)));
  byId("hints").hidden = !hints;
  byId("moves-panel").hidden = answer.terminal;
  drawMoves(answer, hints ? offered() : [], playLine);
  drawLine(hints ? answer.line : [], answer.notes.filter(aboutLine), playLine);
  drawChart(steps, now, jump);
  drawHistory(steps, now, jump);
  byId("undo").disabled = resting(now - 1, -1) === undefined;
  byId("redo").disabled = now === steps.length - 1;
  if (focused) (byId(focused) ?? byId("move-0"))?.focus({ preventScroll: true });

  const start = steps[0].answer;
  const board = start.ply || start.position.includes(":") ? start.position : "";
  const moves = steps.slice(1, now + 1).map((played) => played.move).join(" ");
  history.replaceState(null, "", `?${query({ variant: rules.variant, board, moves, machine: state.machine, view: state.view })}`);
}

function showStatistics() {
  show("statistics", statistics(state.variants.find((entry) => entry.variant === state.rules.variant)));
}

function setView(view) {
  state.view = view;
  byId("explorer").hidden = view !== "";
  byId("statistics").hidden = view === "";
  byId("show-explorer").setAttribute("aria-pressed", view === "");
  byId("show-statistics").setAttribute("aria-pressed", view !== "");
  if (view && state.rules) showStatistics();
}

const on = (id, event, action) => byId(id).addEventListener(event, () => {
  const { value } = byId(id);
  act(() => action(value));
});
on("variant", "change", open);
on("undo", "click", () => step(-1));
on("redo", "click", () => step(1));
on("restart", "click", () => open(state.rules.variant));
on("show-explorer", "click", () => setView(""));
on("show-statistics", "click", () => setView("statistics"));
on("mode", "change", (machine) => {
  state.machine = machine;
  goTo(state.now);
});
byId("paste").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = byId("notation").value;
  act(() => paste(text));
});
byId("notation").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  byId("paste").requestSubmit();
});
document.addEventListener("keydown", (event) => {
  const direction = { u: -1, r: 1 }[event.key.toLowerCase()];
  const busy = event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea, select");
  if (direction && !busy) act(() => step(direction));
});

act(async () => {
  const given = new URLSearchParams(location.search);
  const fallback = (await get("variants")).find((entry) => entry.built)?.variant;
  state.machine = ["first", "second"].find((side) => side === given.get("machine")) ?? "";
  byId("mode").value = state.machine;
  setView(given.get("view") === "statistics" ? "statistics" : "");
  try {
    await open(given.get("variant") || fallback, given.get("board"), given.get("moves")?.split(" ").filter(Boolean));
  } finally {
    if (!state.rules) await open(given.get("variant") || fallback).catch(() => open(fallback));
  }
});
