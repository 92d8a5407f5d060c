// The whole page, drawn from what is on show.

import { address } from "../api.js";
import { clickCell, jumpTo, play, restingPlace } from "../play/actions.js";
import { MAX_PLIES, act, isOver, offered, shown, token, values } from "../play/session.js";
import { cycleCell, setupBoard } from "../play/setup.js";
import { lineFrom, valuesOf, verdictOn } from "../play/values.js";
import { isFindingPuzzle, puzzlePrompt } from "../views/puzzles.js";
import { statistics } from "../views/statistics.js";
import { drawBoard, sourceOf } from "./board.js";
import { byId, html, show } from "./dom.js";
import { drawChart, drawHistory, drawLine, drawMoves } from "./panels.js";
import { drawOdds, drawTokens } from "./tokens.js";
import { ending, isProved, otherSide, player, verdict, withoutOptions } from "./words.js";

const showIf = (id, condition) => (byId(id).hidden = !condition);

let statisticsOf = null;

export function drawPage() {
  show("error", shown.error);
  showIf("error", shown.error);
  if (!shown.game) return;
  const { game } = shown;
  const hints = !shown.setup && (!game.machine || isOver());
  drawHeader();
  drawSummary(hints);
  drawTokens();
  drawOdds(hints);
  drawTheBoard(hints);
  drawControls(hints);
  drawAnalysis(hints);
  if (game.view === "statistics" && statisticsOf !== game.variant) {
    const entry = shown.variants.find((listed) => listed.variant === game.variant);
    byId("statistics").replaceChildren(...statistics(entry ?? { variant: game.variant }));
    statisticsOf = game.variant;
  }
}

function drawHeader() {
  const { game, rules, variants } = shown;
  const names = new Set([...variants.map((entry) => entry.variant), rules.variant]);
  show("variant", [...names].map((name) => html("option", { value: name }, name)));
  byId("variant").value = rules.variant;
  show("rules", rules.rules);
  showIf("left-game", shown.leftGame);
  for (const button of document.querySelectorAll("[data-view]")) button.setAttribute("aria-pressed", button.dataset.view === game.view);
  showIf("explorer", ["", "puzzles"].includes(game.view));
  for (const view of ["puzzles", "grade", "statistics"]) showIf(view, game.view === view);
}

function drawSummary(hints) {
  const { position, thinking } = shown;
  const isOpen = !thinking && !isOver() && !shown.setup && !values()?.complete;
  const isSearched = !values() || values().moves;
  const wantsValues = hints || position.turn === shown.game.machine;
  show("verdict", headline(hints));
  show("notes", [lastMove(), ...position.notes, advice()].filter(Boolean).join(" "));
  showIf("thinking", thinking && wantsValues);
  showIf("unproved", isOpen && wantsValues);
  showIf("think-longer", isSearched);
  let why = "The search was cancelled.";
  if (values()) why = isSearched ? "The search ran out of time. What it has not proved is marked unknown." : withoutOptions(values().message);
  show("why-unproved", why);
}

function headline(hints) {
  const { game, rules, position } = shown;
  const mover = player(position, position.turn);
  if (shown.setup) return "Click a cell to change its mark.";
  if (game.view === "puzzles" && game.machine) return puzzlePrompt();
  if (position.result) return ending(position);
  if (isOver()) return `A draw: the game reached ${MAX_PLIES} plies.`;
  if (hints) return isProved(values()) ? verdict(values(), rules, token()) : `${mover} to move.`;
  if (position.turn === game.machine) return `The machine is to move, as ${mover}.`;
  return rules.has_chance ? `You drew ${token()}. Your move, as ${mover}.` : `Your move, as ${mover}.`;
}

function lastMove() {
  const { game, rules, position } = shown;
  const last = game.moves.at(-1);
  if (!last || shown.setup || !(last.byMachine || rules.has_chance)) return "";
  const who = last.byMachine ? "The machine" : player(position, otherSide(position.turn));
  const what = rules.has_chance ? `drew ${last.move[0]} and played it on ${last.move.slice(1)}` : `played ${last.move}`;
  return `${who} ${what}${last.unproved ? ", which it has not proved best" : ""}.`;
}

function advice() {
  const { rules, position } = shown;
  if (shown.setup) return position.ages ? "Marks are as old as their clicks: set the oldest first." : "";
  return offered().some((move) => sourceOf(move, rules)) ? "Pick up a piece, then put it down." : "";
}

function drawTheBoard(hints) {
  const { rules, position, held, setup } = shown;
  if (setup) {
    const scene = { rules, board: setupBoard(), moves: [], held: null, goingNext: [], editing: true };
    return drawBoard(scene, (cell) => act(() => cycleCell(cell)));
  }
  const { board, turn } = position;
  const scene = { rules, board, turn, held, moves: offered(), valued: hints && isValued(), goingNext: position.next_to_vanish ?? [], last: lastCell() };
  drawBoard(scene, (cell) => act(() => clickCell(cell)));
}

// Whether moves are labelled, with their values or as unknown.
const isValued = () => !shown.thinking && (!values() || Boolean(values().moves));

function lastCell() {
  const { start, played, board } = shown.position;
  if (!played.length) return null;
  const [before, after] = [played.at(-2)?.position ?? start, board].map((text) => text.replaceAll("/", ""));
  return [...after].findIndex((mark, at) => "XO".includes(mark) && before[at] !== mark) + 1;
}

function drawControls(hints) {
  const { game, rules, position, setup } = shown;
  showIf("controls", !setup);
  showIf("setup", setup);
  showIf("setup-turn", rules.own_tokens);
  showIf("mode", !game.view);
  showIf("reveal", game.view === "puzzles" && game.machine);
  showIf("finding", isFindingPuzzle());
  showIf("save", hints && isProved(values()));
  byId("undo").disabled = restingPlace(-1) === undefined;
  byId("redo").disabled = restingPlace(1) === undefined;
  byId("mode").value = game.machine;
  byId("save").href = address("lookup", { variant: rules.variant, board: position.position, token: rules.has_chance && token(), format: "svg" });
  show("position", position.position);
}

function drawAnalysis(hints) {
  const { game, position } = shown;
  const { variant, start, played } = position;
  const playFromHere = (moves) => act(() => shown.position === position && play(moves));
  const jump = (count) => act(() => jumpTo(count));
  const texts = [start, ...played.map((step) => step.position)];
  const verdicts = played.map((step, at) => verdictOn(variant, texts[at], step.move));
  const line = lineFrom(variant, position.position);
  showIf("hints", hints);
  showIf("moves-panel", !isOver() && isValued());
  showIf("line-panel", line?.steps.length);
  drawMoves(hints && isValued() ? offered() : [], shown, playFromHere);
  drawLine(hints ? line : null, playFromHere);
  drawChart(texts.map((text, at) => [valuesOf(variant, text), verdicts[at - 1]].find(isProved)), position, jump);
  drawHistory(game, hints || game.view === "puzzles" ? verdicts : [], jump);
}
