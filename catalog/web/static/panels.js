// The lists and the chart beside the board.

import { html, oddsBar, show, svg } from "./dom.js";
import { gain, lead, percent, player, result, signed, tone } from "./words.js";

export function drawMoves(answer, moves, play) {
  show("moves", moves.map((move, at) => {
    const { first, draw, second } = move.odds;
    const chance = answer.winner === null;
    return html("li", {}, html("button", { id: `move-${at}`, onclick: () => play([move]) },
      html("b", { class: move.token }, move.move),
      html("small", {}, move.best && "best"),
      chance && oddsBar(move.odds),
      chance && html("span", { class: "shares", title: "first wins / draw / second wins" },
        [first, draw, second].map((share) => percent(share)).join(" / ")),
      html("span", { class: `tag ${tone(move, answer.turn)}` }, chance ? signed(gain(move, answer.turn)) : result(move))));
  }));
}

export function drawLine(line, notes, play) {
  show("line",
    line.map((step, at) => html("button", { id: `line-${at}`, class: step.move[0], onclick: () => play(line.slice(0, at + 1)) }, step.move)),
    notes.map((note) => html("span", { class: "aside" }, note)));
}

export function drawHistory(steps, now, goTo) {
  show("history", steps.map((step, at) => html("button", {
    id: `step-${at}`,
    class: step.move?.[0],
    "aria-current": at === now ? "step" : null,
    onclick: () => goTo(at),
  }, step.move ?? "Start")));
}

export function drawChart(steps, now, goTo) {
  const x = (at) => 90 + (300 * at) / Math.max(steps.length - 1, 8);
  const y = (score) => 50 - 36 * score;
  const levels = [[1, `${player(steps[0].answer, "first")} wins`], [0, "even"], [-1, `${player(steps[0].answer, "second")} wins`]];
  const scores = steps.map((step) => lead(step.answer));
  const spoken = `First's score after each move: ${scores.map(signed).join(", ")}`;
  show("chart", svg("svg", { viewBox: "0 0 400 100", role: "img", "aria-label": spoken },
    levels.map(([score, name]) => [
      svg("line", { x1: 82, x2: 396, y1: y(score), y2: y(score) }),
      svg("text", { x: 6, y: y(score) + 4 }, name),
    ]),
    svg("polyline", { points: scores.map((score, at) => `${x(at)},${y(score)}`).join(" ") }),
    scores.map((score, at) => svg("circle", { cx: x(at), cy: y(score), r: at === now ? 5.5 : 3, onclick: () => goTo(at) },
      svg("title", {}, `${steps[at].move ?? "Start"}: ${signed(score)}`)))));
}
