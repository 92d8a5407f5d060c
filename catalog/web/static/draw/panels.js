// The lists and the chart beside the board.

import { classes, html, oddsBar, show, svg } from "./dom.js";
import { gives, isProved, percent, player, scoreOf, signed, tone } from "./words.js";

const SIGNS = { mistake: "??", slower: "?!" };

export function drawMoves(moves, { rules, position }, play) {
  show("moves", moves.map((move, at) =>
    html("li", {}, html("button", { id: `move-${at}`, onclick: () => play([move]) },
      html("b", { class: move.token }, move.move),
      html("small", {}, move.best && "best"),
      rules.has_chance && move.odds && [
        oddsBar(move.odds),
        html("span", { class: "shares" }, [move.odds.first, move.odds.draw, move.odds.second].map((share) => percent(share)).join(" / ")),
      ],
      html("span", { class: `tag ${tone(move, position.turn)}` }, gives(move, position.turn, rules).long)))));
  show("moves-key", rules.has_chance && [
    moves.some((move) => move.odds) && "Odds after each move: first wins / draw / second wins. ",
    `Scores, here and in the cells, are ${position.turn}'s: its chance to win less its chance to lose.`,
  ]);
}

export function drawLine(line, play) {
  show("line",
    line?.steps.map((step, at) =>
      html("button", { id: `line-${at}`, class: step.move[0], onclick: () => play(line.steps.slice(0, at + 1)) }, step.move)),
    line?.notes.map((note) => html("span", { class: "aside" }, note)));
}

// `verdicts` has the review of each played move, where there is one to show.
export function drawHistory({ moves, ahead }, verdicts, jumpTo) {
  const signOf = (at) => SIGNS[verdicts[at]?.verdict];
  const button = (count, name, style, label = null) =>
    html("button", {
      id: `step-${count}`,
      class: style,
      title: label,
      "aria-current": count === moves.length ? "step" : null,
      onclick: () => jumpTo(count),
    }, name);
  show("history",
    button(0, "Start", null),
    [...moves, ...ahead].map(({ move }, at) =>
      button(at + 1, move + (signOf(at) ?? ""), classes(move[0], signOf(at) && verdicts[at].verdict, at >= moves.length && "undone"), verdicts[at]?.reason)));
  show("mistakes", moves.map(({ move }, at) => signOf(at) && html("li", {},
    html("b", { class: move[0] }, move + signOf(at)),
    ` ${verdicts[at].reason}.`,
    verdicts[at].better.length > 0 && ` Better: ${verdicts[at].better.slice(0, 6).join(", ")}.`)));
}

// `values` has the value before the first move and after each, where it is known.
export function drawChart(values, position, jumpTo) {
  const x = (at) => 90 + (300 * at) / Math.max(values.length - 1, 8);
  const y = (score) => 50 - 36 * score;
  const levels = [[1, `${player(position, "first")} wins`], [0, "even"], [-1, `${player(position, "second")} wins`]];
  const points = [...values.entries()].filter(([, value]) => isProved(value)).map(([at, value]) => [at, scoreOf(value)]);
  const spoken = `First's score after each move: ${points.map(([, score]) => signed(score)).join(", ")}`;
  const joined = points.filter(([at], place) => points[place - 1]?.[0] === at - 1);
  show("chart", svg("svg", { viewBox: "0 0 400 100", role: "img", "aria-label": spoken },
    levels.map(([score, name]) => [
      svg("line", { x1: 82, x2: 396, y1: y(score), y2: y(score) }),
      svg("text", { x: 6, y: y(score) + 4 }, name),
    ]),
    svg("path", { d: joined.map(([at, score]) => `M${x(at - 1)},${y(scoreOf(values[at - 1]))} L${x(at)},${y(score)}`).join(" ") }),
    points.map(([at, score]) => svg("circle", { cx: x(at), cy: y(score), r: at === values.length - 1 ? 5.5 : 3, onclick: () => jumpTo(at) },
      svg("title", {}, `${position.played[at - 1]?.move ?? "Start"}: ${signed(score)}`)))));
}
