// Choosing or drawing a token, and the odds before and after the draw.

import { chooseToken, drawToken } from "../play/actions.js";
import { act, isOver, offered, shown, token, values } from "../play/session.js";
import { html, oddsBar, show } from "./dom.js";
import { isProved, percent, scoreOf, signed } from "./words.js";

export function drawTokens() {
  const { rules, position, game } = shown;
  const tokens = rules.placed_tokens.filter((each) => position.moves.some((move) => move.token === each));
  const hasChoice = !rules.own_tokens && rules.placed_tokens.length > 1 && !isOver() && !shown.setup;
  if (!hasChoice || (game.machine && (rules.has_chance || position.turn === game.machine))) return show("tokens");
  const button = (id, name, action, pressed) => html("button", { id, "aria-pressed": pressed, onclick: () => act(action) }, name);
  show("tokens",
    rules.has_chance ? "Token drawn" : "Token",
    !game.machine && button("token-either", rules.has_chance ? "None yet" : "Either", () => chooseToken(null), !token()),
    tokens.map((each) => button(`token-${each}`, each, () => chooseToken(each), token() === each)),
    rules.has_chance && button("token-draw", "Draw one", drawToken, null),
    !token() && html("span", { class: "aside" }, rules.has_chance ? "A click on a cell draws one." : "A click plays the better."));
}

export function drawOdds(hints) {
  if (!hints || !shown.rules.has_chance || isOver() || !isProved(values())) return show("odds");
  const best = offered().filter((move) => move.best);
  show("odds",
    oddsLine("Before the draw", values(), !token()),
    token() && oddsLine(`After drawing ${token()}`, { score: best[0].score, odds: meanOdds(best) }, true));
}

// Equally good moves are equally likely.
function meanOdds(moves) {
  if (!moves.every((move) => move.odds)) return null;
  const mean = (result) => moves.reduce((sum, move) => sum + move.odds[result], 0) / moves.length;
  return { first: mean("first"), draw: mean("draw"), second: mean("second") };
}

function oddsLine(when, value, isNow) {
  const { odds } = value;
  const part = (style, name, share) => html("span", { class: `key ${style}` }, `${name} ${percent(share, 1)}`);
  return html("p", { class: isNow ? "row now" : "row" },
    html("b", {}, `${when}:`),
    odds
      ? [part("first", "first wins", odds.first), part("even", "draw", odds.draw), part("second", "second wins", odds.second), oddsBar(odds)]
      : `first's score is ${signed(scoreOf(value))}`);
}
