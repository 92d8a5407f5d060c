// Grading a file of moves or of games.

import { post } from "../api.js";
import { bar, html, show, table } from "../draw/dom.js";
import { grouped, percent, withoutOptions } from "../draw/words.js";

const VERDICTS = { best: "Best", slower: "Slower", mistakes: "Mistakes", illegal: "Illegal", unreadable: "Unreadable" };

let latest = 0;

export async function grade(file, variant, by) {
  const request = ++latest;
  show("grades", html("p", { class: "thinking" }, `Grading ${file.name}…`));
  const content = await post("grade", { variant, by }, file).then(
    ({ data, notes }) => [html("h2", {}, `${file.name}, as ${variant}`), gradeTables(data), notes.map((note) => html("p", { class: "aside" }, note))],
    (error) => html("p", { class: "problem", role: "alert" }, withoutOptions(error.message)),
  );
  if (request === latest) show("grades", content);
}

function gradeTables(rows) {
  const keys = Object.keys(rows[0] ?? {});
  const groups = keys.slice(0, keys.indexOf("moves"));
  const counts = rows.some((row) => row.unknown) ? { ...VERDICTS, unknown: "Not proved" } : VERDICTS;
  const share = (value) => (value === null ? "–" : percent(value, 1));
  const reasons = (row) => Object.entries(row.reasons).map(([reason, count]) => `${reason} ${grouped(count)}`).join(", ");
  const byGroup = (titles, cellsOf) =>
    table([...groups, ...titles], rows.map((row) => [...groups.map((key) => String(row[key] ?? "–")), ...cellsOf(row)]));
  return [
    byGroup(["Moves", "Accuracy", "", "95% interval", "Random player"], (row) => [
      grouped(row.moves),
      share(row.accuracy),
      bar({ first: row.accuracy ?? 0, even: 1 - (row.accuracy ?? 0) }),
      row.interval ? `${share(row.interval.low)} to ${share(row.interval.high)}` : "–",
      share(row.random_accuracy),
    ]),
    byGroup([...Object.values(counts), "Reasons"], (row) => [
      ...Object.keys(counts).map((key) => grouped(row[key])),
      html("span", { class: "wraps" }, reasons(row) || "–"),
    ]),
  ];
}
