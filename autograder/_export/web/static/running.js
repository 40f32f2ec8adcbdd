// Run a program, and type its answers. Python runs it again from the start with each new answer.
import { ask } from "./asking.js";
import { work } from "./files.js";
import { $, site } from "./view.js";

let game; // its command, the files that it began with, and every answer so far
let sent = {}; // the game that Python last ran, and how many answers it had
let isPlaying = false;

// Answers may come faster than Python runs, so this goes on until it has had them all.
async function play() {
  if (isPlaying) return;
  isPlaying = true;
  let isWaiting = true;
  while (sent.game !== game || (isWaiting && sent.count < game.answers.length)) {
    const values = { ...game, answers: [...game.answers], is_new: sent.game !== game };
    sent = { game, count: game.answers.length };
    ({ isWaiting } = await ask("play", values, "terminal"));
  }
  isPlaying = false;
  if (isWaiting) return;
  // Not to a button, which an Enter that was typed ahead would press.
  if ($("reply").contains(document.activeElement)) $("terminal").focus();
  $("reply").hidden = true;
}

// `inputs` are files that a check gave to the program.
export function run(command, answers = [], inputs = {}) {
  game = { command, answers, files: work(), inputs };
  $("show-terminal").checked = true;
  $("screen").replaceChildren();
  $("reply").hidden = false;
  $("answer").value = "";
  $("answer").focus();
  play();
}

// Each finished line is an answer, whether it was typed or pasted. The rest stays in the box.
function sendFinishedLines() {
  const lines = $("answer").value.split("\n");
  if (lines.length === 1) return;
  $("answer").value = lines.pop();
  game.answers.push(...lines);
  play();
}

$("answer").oninput = sendFinishedLines;
$("answer").onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault(); // or the line would be split at the cursor
  $("reply").requestSubmit();
};
$("reply").onsubmit = (event) => {
  event.preventDefault();
  $("answer").value += "\n";
  sendFinishedLines();
};
$("end").onclick = () => {
  game.answers.push(null);
  play();
};
$("run").onclick = $("start").onsubmit = (event) => {
  event.preventDefault();
  const command = $("command").value;
  run(command, [], site.inputs[command]);
};
