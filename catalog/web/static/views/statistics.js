// The statistics of a built variant: counts, match-ups and downloads.

import { address, get } from "../api.js";
import { bar, html, oddsBar, table } from "../draw/dom.js";
import { grouped, percent, withoutOptions } from "../draw/words.js";

const RESULTS = [["first", "first", "First wins"], ["draw", "even", "Draw"], ["second", "second", "Second wins"], [null, "open", "Left to chance"]];
const SAMPLE = 1000;
const MOST_ROWS = 300000;

function byPly(rows) {
  const results = RESULTS.filter(([winner]) => rows.some((row) => row.winner === winner));
  const titles = results.map(([, style, name]) => html("span", { class: `key ${style}` }, name));
  return table(["Ply", "", ...titles, "Boards", "Classes"], [...new Set(rows.map((row) => row.ply))].map((ply) => {
    const own = rows.filter((row) => row.ply === ply);
    const total = (key) => own.reduce((sum, row) => sum + row[key], 0);
    const boards = results.map(([winner]) => own.find((row) => row.winner === winner)?.boards ?? 0);
    const shares = Object.fromEntries(results.map(([, style], at) => [style, boards[at] / total("boards")]));
    return [ply, bar(shares), ...[...boards, total("boards"), total("classes")].map(grouped)];
  }));
}

const finished = (rows) =>
  table(["Winner", "Boards", "Classes"], rows.map((row) => [row.winner, grouped(row.boards), grouped(row.classes)]));

const matchups = (rows) =>
  table(["First v second", "Score", "First wins", "Draw", "Second wins", ""], rows.map(({ odds, ...row }) => [
    `${row.first_player} v ${row.second_player}`,
    row.score?.length < 16 ? row.score : (odds.first - odds.second).toFixed(4),
    ...[odds.first, odds.draw, odds.second].map((share) => percent(share, 2)),
    oddsBar(odds),
  ]));

function downloads({ variant, boards, classes, storage }) {
  const link = (name, options) =>
    html("li", {}, `${name}: `, ["csv", "jsonl"].map((format) =>
      [html("a", { href: address("export", { variant, format, ...options }), download: "" }, format), " "]));
  const most = storage === "packed" ? 10000 : MOST_ROWS;
  return html("ul", {},
    boards <= most && link(`All ${grouped(boards)} boards`, {}),
    classes <= most && link(`One of each of the ${grouped(classes)} classes`, { classes: true }),
    boards <= most / 15 && link("Every move", { kind: "moves" }),
    boards > most && (storage === "packed" || boards <= 1e7) && link(`${grouped(SAMPLE)} random boards`, { sample: SAMPLE }),
    html("li", {}, "Anything larger, and other formats: ", html("code", {}, "ttt export --help")));
}

// The sections of the view. Each fills itself in when its answer comes.
export function statistics(entry) {
  const { variant } = entry;
  if (!entry.built) return [html("p", {}, "Counts and match-ups need every position, and this variant is not built.")];
  const section = (title, content) => {
    const body = html("div", {}, "Loading…");
    content.catch((error) => html("p", { class: "aside" }, withoutOptions(error.message))).then((filled) => body.replaceChildren(filled));
    return html("section", { tabindex: 0, "aria-label": title }, html("h2", {}, title), body);
  };
  return [
    section("Positions by ply and result", get("count", { variant, by: "ply,winner" }).then(byPly)),
    section("Finished boards by winner", get("count", { variant, by: "winner", terminal: true }).then(finished)),
    section("Match-ups", get("odds", { variant }).then(matchups)),
    section("Downloads", Promise.resolve(downloads(entry))),
  ];
}
