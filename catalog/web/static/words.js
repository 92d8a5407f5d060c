// Values in words and numbers.

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

export const lead = (value) => value.odds.first - value.odds.second;

export const gain = (move, turn) => (turn === "first" ? lead(move) : -lead(move));

export const signed = (number) => (number < -0.005 ? "−" : "+") + Math.abs(number).toFixed(2);

export const tone = (move, turn) =>
  move.outcome ?? (Math.abs(gain(move, turn)) < 1e-12 ? "draw" : gain(move, turn) > 0 ? "win" : "loss");

export const result = (move) => (move.plies ? `${move.outcome} in ${move.plies}` : move.outcome);

export const player = (answer, side) => answer.tokens?.[side] ?? (side === "first" ? "First" : "Second");

function either(words) {
  if (words.length > 8) return `any of the ${words.length} best moves`;
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} or ${words.at(-1)}` : words[0];
}

export function verdict(answer, rules, token) {
  if (answer.terminal) {
    return answer.winner === "draw" ? "Game over: a draw." : `Game over: ${player(answer, answer.winner)} has won.`;
  }
  const mover = player(answer, answer.turn);
  const best = answer.moves.filter((move) => move.best);
  const places = (moves) => either(moves.map((move) => (rules.tokens === "free" ? move.move : move.move.slice(1))));
  if (answer.winner === null) {
    const drawn = best.filter((move) => move.token === token);
    if (drawn.length) return `${mover} to move has drawn ${token}: play ${places(drawn)}.`;
    const { first, draw, second } = answer.odds;
    return `${mover} to move. First wins ${percent(first, 1)}, second ${percent(second, 1)}, and ${percent(draw, 1)} are drawn.`;
  }
  const any = best.length === answer.moves.length;
  const plies = `${answer.plies} ${answer.plies === 1 ? "ply" : "plies"}`;
  if (answer.winner === "draw") return `${mover} to move draws: ${any && best.length > 1 ? "every move holds" : `play ${places(best)}`}.`;
  if (answer.winner === answer.turn) return `${mover} to move wins in ${plies}: play ${places(best)}.`;
  return `${mover} to move loses in ${plies}${any ? ", whatever the move" : `: ${places(best)} lasts longest`}.`;
}
