// Joins each control to its action, and opens the game that the address names.

import { byId } from "./draw/dom.js";
import { drawPage } from "./draw/page.js";
import { chooseVariant, jumpTo, paste, restart, restingPlace } from "./play/actions.js";
import { gameAt, newGame } from "./play/game.js";
import { act, go, shown, stopThinking, thinkLonger, whenChanged } from "./play/session.js";
import { beginSetup, clearSetup, finishSetup } from "./play/setup.js";
import { grade } from "./views/grading.js";
import { newPuzzle } from "./views/puzzles.js";

const step = (direction) => jumpTo(restingPlace(direction));
const change = (parts) => go({ ...shown.game, ...parts });
const askForPuzzle = () => newPuzzle(byId("puzzle-plies").value, byId("puzzle-single").checked);

// The action gets the value that the control `field` had at the time of the event.
function on(id, event, action, field = id) {
  byId(id).addEventListener(event, (happened) => {
    const { value } = byId(field);
    happened.preventDefault();
    act(() => action(value));
  });
}

// The puzzle or the grades on show are of the variant before, so they are made again.
async function changeVariant(spec) {
  if (!spec.trim()) return;
  await chooseVariant(spec.trim());
  if (shown.game.view === "puzzles") askForPuzzle();
  if (shown.game.view === "grade") gradeChosenFile();
}

on("variant", "change", changeVariant);
on("any-variant", "submit", changeVariant, "spec");
on("paste", "submit", paste, "notation");
on("undo", "click", () => step(-1));
on("redo", "click", () => step(1));
on("restart", "click", restart);
on("mode", "change", (machine) => change({ machine }));
on("cancel", "click", stopThinking);
on("think-longer", "click", thinkLonger);
on("set-up", "click", beginSetup);
on("setup-clear", "click", clearSetup);
on("setup-done", "click", finishSetup, "setup-turn");
on("setup-cancel", "click", () => go(shown.game, { replace: true }));
on("puzzles", "submit", askForPuzzle);
on("reveal", "click", () => change({ machine: "" }));
byId("go-back").addEventListener("click", () => history.back());

for (const button of document.querySelectorAll("[data-view]")) {
  const { view } = button.dataset;
  on(button.id, "click", async () => {
    if (view === shown.game.view) return;
    const leavesPuzzles = shown.game.view === "puzzles";
    await change({ view, machine: leavesPuzzles || view === "puzzles" ? "" : shown.game.machine });
    if (view === "puzzles") askForPuzzle();
  });
}

byId("notation").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  byId("paste").requestSubmit();
});

document.addEventListener("keydown", (event) => {
  const direction = { u: -1, r: 1 }[event.key?.toLowerCase()];
  const isTyping = event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea, select, input");
  if (direction && !isTyping) act(() => step(direction));
});

function gradeChosenFile() {
  const [file] = byId("file").files;
  if (file) act(async () => {
    if (shown.game.view !== "grade") await change({ view: "grade" });
    grade(file, shown.game.variant, byId("grade-by").value.trim());
  });
}
byId("file").addEventListener("change", gradeChosenFile);
byId("grade-by").addEventListener("change", gradeChosenFile);
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  byId("file").files = event.dataTransfer.files;
  gradeChosenFile();
});

async function restore() {
  const game = history.state ?? gameAt(location);
  try {
    await go(game, { replace: true });
  } catch (error) {
    // The error is shown over the nearest game that does open.
    await go(newGame(game.variant), { replace: true }).catch(() => go(newGame("classic"), { replace: true }));
    throw error;
  }
}
addEventListener("popstate", () => act(restore));
whenChanged(drawPage);
act(restore);
