// The board: a figure for each layer, with a button for each cell. Cells count from 1.

import { classes, html, show, svg } from "./dom.js";
import { ECHO_WIDTH, layersOf, pathThrough } from "./layout.js";
import { gives, tone } from "./words.js";

const MOST_LINES_LISTED = 40;

// The cell that a moving piece leaves, or null for a new mark.
export function sourceOf(move, rules) {
  return move.move.includes("-") ? rules.numbers.indexOf(parseInt(move.move.slice(1), 10)) + 1 : null;
}

// `moves` are those on offer, best first, and are labelled if `valued`. `held` is the cell of a
// piece that has been picked up, and `last` the cell of the last move.
export function drawBoard(scene, onCell) {
  const { rules, board } = scene;
  const marks = ["", ...board.replaceAll("/", "")];
  const won = rules.lines.filter((line) => rules.line_tokens.some((token) => line.every((cell) => marks[cell] === token)));
  const layers = layersOf(rules);
  const whole = { ...scene, marks, won, onCell };

  // Lines that do not run along a grid are hard to follow, so they are listed too.
  show("structure", rules.own_lines && rules.lines.slice(0, MOST_LINES_LISTED).map((line) =>
    html("span", { class: "key", style: { "--line": colourOf(line, rules) } }, line.join("-"))));
  show("board", layers.map((layer, at) =>
    html("figure", { class: layers.length > 1 ? "of-several" : null, style: { "--columns": layer.columns, "--rows": layer.rows } },
      layers.length > 1 && html("figcaption", {}, `Layer ${at + 1}`),
      drawLayer(whole, layer))));
}

function colourOf(line, rules) {
  return rules.lines.includes(line) ? `hsl(${(137.5 * rules.lines.indexOf(line)) % 360} 60% 50%)` : "var(--faint)";
}

function drawLayer(scene, layer) {
  const { rules, won, marks } = scene;
  const strokes = [...rules.links, ...(rules.sides ? [] : rules.lines)].filter((cells) => cells.every((cell) => layer.places.has(cell)));
  const round = !rules.sides || rules.links.length > 0;
  let size = 95;
  if (round) size = rules.sides ? 72 : 84;
  if (rules.gravity) size = 90;
  const placed = ([x, y], scale = 1) => ({
    left: `${(100 * x) / layer.columns}%`,
    top: `${(100 * y) / layer.rows}%`,
    width: `${(scale * size) / layer.columns}%`,
  });
  return html("div", { class: classes("layer", round && "round", rules.gravity && "upright", rules.wrap && "wrapped") },
    svg("svg", { viewBox: `0 0 ${layer.columns} ${layer.rows}`, "aria-hidden": true },
      strokes.map((cells) => svg("path", {
        d: pathThrough(cells.map((cell) => layer.places.get(cell))),
        class: won.includes(cells) ? "won" : null,
        style: { "--line": colourOf(cells, rules) },
      }))),
    [...layer.places].sort(([a], [b]) => a - b).map(([cell, place]) => drawCell(scene, cell, placed(place))),
    layer.echoes.map(([cell, place]) =>
      html("span", { class: classes("echo", marks[cell] === "#" ? "blocked" : marks[cell]), style: placed(place, 0.9 * ECHO_WIDTH), "aria-hidden": true },
        "XO".includes(marks[cell]) && html("b", {}, marks[cell]))));
}

function drawCell(scene, cell, style) {
  const { rules, marks, moves, held, turn } = scene;
  const mark = marks[cell];
  const isEmpty = mark === ".";
  const from = moves.filter((move) => sourceOf(move, rules) === cell);
  const onto = moves.filter((move) => move.cell === cell && (held === null || sourceOf(move, rules) === held));
  const here = [...onto, ...from];
  // The best move for each token that may go here; under a piece, the best that it can make.
  const told = scene.valued ? ["X", "O"].flatMap((token) => here.find((move) => move.token === token) ?? []) : [];
  const tones = new Set(told.map((move) => tone(move, turn)));
  const inLine = scene.won.some((line) => line.includes(cell));
  const goesNext = scene.goingNext.includes(cell);
  const label = (move, length) => (told.length > 1 ? `${move.token} ` : "") + gives(move, turn, rules)[length];
  const spoken = [
    `Cell ${cell}`,
    { ".": "empty", "#": "blocked" }[mark] ?? mark,
    inLine && "in the winning line",
    goesNext && "vanishes next",
    ...told.map((move) => label(move, "long")),
  ];
  const showsNumber = isEmpty && (!rules.numbering.startsWith("column") || onto.length > 0);
  return html("button", {
    id: `cell-${cell}`,
    class: classes(
      "cell",
      { ".": "empty", "#": "blocked" }[mark] ?? `holds-${mark}`,
      isEmpty && tones.size === 1 && [...tones][0],
      isEmpty && told.some((move) => move.best) && "best",
      told.length > 1 && "crowded",
      inLine && "won",
      goesNext && "going",
      cell === scene.last && "last",
    ),
    "aria-label": spoken.filter(Boolean).join(", "),
    "aria-disabled": !scene.editing && !here.length && !(rules.gravity && moves.length),
    "aria-pressed": from.length ? held === cell : null,
    style,
    onclick: () => scene.onCell(cell),
    onkeydown: (event) => moveFocus(event, cell, rules),
  },
  showsNumber && html("span", { class: "number" }, rules.numbers[cell - 1]),
  "XO".includes(mark) && html("span", { class: `mark ${mark}` }, mark),
  goesNext && html("span", { class: "number" }, "vanishes next"),
  told.map((move) => html("span", { class: classes("gives", tone(move, turn), move.best && "top"), "data-short": label(move, "short") },
    html("span", {}, label(move, "long")))));
}

function moveFocus(event, cell, rules) {
  const row = rules.sides?.at(-1) ?? 1;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row }[event.key];
  if (!step) return;
  event.preventDefault();
  document.getElementById(`cell-${cell + step}`)?.focus();
}
