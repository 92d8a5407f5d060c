import { html, show, svg } from "./dom.js";
import { layersOf, pathThrough } from "./layout.js";
import { gain, result, signed, tone } from "./words.js";

const MOST_LISTED = 40;

const sourceOf = (move) => (move.move.includes("-") ? parseInt(move.move.slice(1), 10) : null);

// `moves` are those on offer, best first; `held` is the cell of a piece that has been picked up.
export function drawBoard({ rules, answer, moves, held, hints }, onCell) {
  const marks = answer.board.replaceAll("/", "");
  const counts = (mark) => mark === "X" || (mark === "O" && rules.goal !== "breaker");
  const won = rules.lines.filter((line) => counts(marks[line[0] - 1]) && line.every((c) => marks[c - 1] === marks[line[0] - 1]));
  const round = !rules.sides || rules.links.length > 0;
  const layers = layersOf(rules);

  const colour = (line) =>
    rules.lines.includes(line) ? `hsl(${(137.5 * rules.lines.indexOf(line)) % 360} 60% 50%)` : "var(--faint)";
  // Lines that do not run along a grid are hard to follow, so they are listed too.
  show("structure", !rules.sides && rules.lines.slice(0, MOST_LISTED).map((line) =>
    html("span", { class: "key", style: { "--line": colour(line) } }, line.join("-"))));

  function cell(layer, number, [x, y]) {
    const mark = marks[number - 1];
    const here = moves.filter((move) =>
      mark === "." ? move.cell === number && (held === null || sourceOf(move) === held) : sourceOf(move) === number);
    // The best move for each token that may go here; under a piece, the best that it can make.
    const told = hints ? ["X", "O"].map((token) => here.find((move) => move.token === token)).filter(Boolean) : [];
    const label = (move) => {
      const gives = answer.winner === null ? signed(gain(move, answer.turn)) : result(move);
      return told.length > 1 ? `${move.token} ${gives.replace(" in ", " ")}` : gives;
    };
    const tones = new Set(told.map((move) => tone(move, answer.turn)));
    const inLine = won.some((line) => line.includes(number));
    const classes = [
      "cell",
      mark === "." && tones.size === 1 && [...tones][0],
      mark === "." && told.some((move) => move.best) && "best",
      inLine && "won",
    ];
    const spoken = [`Cell ${number}`, mark === "." ? "empty" : mark, inLine && "in the winning line", ...told.map(label)];
    return html("button", {
      id: `cell-${number}`,
      class: classes.filter(Boolean).join(" "),
      "aria-label": spoken.filter(Boolean).join(", "),
      "aria-disabled": !here.length,
      "aria-pressed": mark !== "." && here.length ? held === number : null,
      style: {
        left: `${(100 * x) / layer.columns}%`,
        top: `${(100 * y) / layer.rows}%`,
        width: `${(round ? (rules.sides ? 68 : 80) : 95) / layer.columns}%`,
      },
      onclick: () => onCell(number, here),
      onkeydown: (event) => moveFocus(event, number, rules),
    },
    mark === "." ? html("span", { class: "number" }, number) : html("span", { class: `mark ${mark}` }, mark),
    told.map((move) => html("span", { class: `gives ${tone(move, answer.turn)}${move.best ? " top" : ""}` }, label(move))));
  }

  show("board", layers.map((layer, at) => {
    const drawn = [...rules.links, ...(rules.sides ? [] : rules.lines)].filter((cells) => cells.every((c) => layer.places.has(c)));
    return html("figure", { style: { "--columns": layer.columns, "--rows": layer.rows } },
      layers.length > 1 && html("figcaption", {}, `Layer ${at + 1}`),
      html("div", { class: round ? "layer round" : "layer" },
        svg("svg", { viewBox: `0 0 ${layer.columns} ${layer.rows}`, "aria-hidden": true },
          drawn.map((cells) => svg("path", {
            d: pathThrough(cells.map((c) => layer.places.get(c))),
            class: won.includes(cells) ? "won" : null,
            style: { "--line": colour(cells) },
          }))),
        [...layer.places].sort(([a], [b]) => a - b).map(([number, place]) => cell(layer, number, place))));
  }));
}

function moveFocus(event, number, rules) {
  const row = rules.sides?.at(-1) ?? 1;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row }[event.key];
  if (!step) return;
  event.preventDefault();
  document.getElementById(`cell-${number + step}`)?.focus();
}
