// Values in words and numbers. A value that is not proved has a null `score`.

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

export const grouped = (count) => count.toLocaleString("en");

export const signed = (number) => (number < -0.005 ? "−" : "+") + Math.abs(number).toFixed(2);

export const isProved = (value) => Boolean(value?.score);

// First's score as a number, from its exact text such as "5/21".
export function scoreOf(value) {
  const [top, bottom = 1] = value.score.split("/");
  return top / bottom;
}

export const gain = (move, turn) => (turn === "first" ? scoreOf(move) : -scoreOf(move));

export function tone(move, turn) {
  if (!isProved(move)) return "unknown";
  return move.outcome ?? ["loss", "draw", "win"][Math.sign(gain(move, turn)) + 1];
}

// What a move gives its player: in words, and in a few characters for a small cell.
export function gives(move, turn, rules) {
  if (!isProved(move)) return { long: "unknown", short: "?" };
  if (rules.has_chance) return { long: signed(gain(move, turn)), short: signed(gain(move, turn)) };
  const plies = move.plies_at_most ? `≤${move.plies_at_most}` : move.plies ?? "";
  return { long: plies ? `${move.outcome} in ${plies}` : move.outcome, short: move.outcome[0].toUpperCase() + plies };
}

export const player = (position, side) => position.tokens?.[side] ?? (side === "first" ? "First" : "Second");

export const otherSide = (side) => (side === "first" ? "second" : "first");

export function ending(position) {
  return position.result === "draw" ? "Game over: a draw." : `Game over: ${player(position, position.result)} has won.`;
}

export function verdict(lookup, rules, token) {
  const mover = `${player(lookup, lookup.turn)} to move`;
  const picksToken = !rules.own_tokens && !rules.has_chance && rules.placed_tokens.length > 1;
  const places = (moves) => either(moves.map((move) => (picksToken ? move.move : move.move.slice(1))));
  const best = lookup.moves.filter((move) => move.best);
  if (rules.has_chance) {
    if (!token) return `${mover}, before the draw.`;
    return `${mover} has drawn ${token}: play ${places(best.filter((move) => move.token === token))}.`;
  }
  const keeping = best.length ? best : lookup.moves.filter((move) => move.winner === lookup.winner);
  const advice = keeping.length ? `: play ${places(keeping)}` : "";
  const allAreBest = best.length === lookup.moves.length;
  if (lookup.winner === "draw") return `${mover} draws${allAreBest && best.length > 1 ? ": every move holds" : advice}.`;
  if (lookup.winner === lookup.turn) return `${mover} wins${distance(lookup)}${advice}.`;
  if (allAreBest || !best.length) return `${mover} loses${distance(lookup)}, whatever the move.`;
  return `${mover} loses${distance(lookup)}: ${places(best)} lasts longest.`;
}

function distance({ plies, plies_at_most: atMost }) {
  if (atMost) return ` in at most ${atMost} plies`;
  if (plies === null) return "";
  return plies === 1 ? " in 1 ply" : ` in ${plies} plies`;
}

function either(words) {
  if (words.length > 8) return `any of ${words.length} moves`;
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} or ${words.at(-1)}` : words[0];
}

// Advice about the command's options is of no use in a page.
export function withoutOptions(message) {
  return message.split(/(?<=\.) /).filter((sentence, at) => !at || !/ --?[a-z]/.test(sentence)).join(" ");
}
