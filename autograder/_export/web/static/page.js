// What the buttons do.
import { ask, point } from "./asking.js";
import { listVersions } from "./earlier_list.js";
import { current, editor, keepAll, mayReplace, put, show, starter, work } from "./files.js";
import { download } from "./hand_in.js";
import { run } from "./running.js";
import { keepLastCheck, lastCheck } from "./saved.js";
import { $, say, site, warn } from "./view.js";

async function check() {
  keepAll("checked");
  const { record, warnings } = await ask("check", { last: lastCheck() });
  if (!record) return;
  keepLastCheck(record);
  warn("python", warnings.join(" "));
}

$("check").onclick = check;
$("practise").onclick = () => ask("practise");
$("download").onclick = () => download(work());
$("earlier").onclick = listVersions;
$("undo").onclick = () => editor().undo();

$("format").onclick = async () => {
  const { files = {}, isCurrent } = await ask("tidy");
  if (isCurrent === false) return say("You typed while it was formatting. Press Format again.");
  if (Object.keys(files).length) keepAll("formatted");
  for (const [name, text] of Object.entries(files)) put(name, text);
};

$("import").onclick = () => $("picker").click();
$("picker").onchange = async () => {
  const [file] = $("picker").files;
  if (file.size > 20 * site.longest) return say(`${file.name} is too large. Zip only your own files.`);
  const data = await new Promise((resolve) => {
    Object.assign(new FileReader(), { onloadend: (event) => resolve(event.target.result) }).readAsDataURL(file);
  });
  $("picker").value = "";
  const { files, warnings } = await ask("unpack", { name: file.name, data: data ?? "", starter: site.starter });
  if (!files) return;
  const now = work();
  const lost = Object.keys(files).filter((name) => ![undefined, starter.get(name), files[name]].includes(now[name]));
  const question = lost.length
    ? `Replace what you have written in ${lost.join(", ")}? It will be under Earlier versions.`
    : "Bring it in all the same?";
  const isWanted = !(lost.length || warnings.length) || confirm([...warnings, question].join("\n\n"));
  if (!isWanted || !mayReplace(lost, "brought in")) return say("Nothing was changed.");
  for (const [name, text] of Object.entries(files)) put(name, text);
  const advice = "To see a file's starter, press Start this file again. Earlier versions brings any of them back.";
  warn("import", warnings.length && [...warnings, advice].join(" "));
};

$("add").onclick = async () => {
  const wanted = prompt("A name for the new file, such as helpers.py");
  const { name } = wanted ? await ask("add", { name: wanted }) : {};
  if (!name) return;
  put(name, "");
  show(name);
  editor().view.focus();
};

$("reset").onclick = () => {
  const name = current;
  const [question, reason, done] = starter.has(name)
    ? [`Put ${name} back as it was given?`, "started again", `${name} is as it was given.`]
    : [`Delete ${name}?`, "deleted", `Deleted ${name}.`];
  if (!confirm(`${question} Yours will be under Earlier versions.`) || !mayReplace([name], reason)) return;
  put(name);
  say(done);
};

$("help").onclick = (event) => {
  const { file, line, command, answers = "[]", files = "{}" } = event.target.dataset;
  if (command) {
    event.preventDefault();
    run(command, JSON.parse(answers), JSON.parse(files));
  } else if (file) {
    event.preventDefault();
    point(file, Number(line));
    editor().view.focus();
  }
};

const SHORTCUTS = {
  Enter: check,
  s: () => say("There is no need to save here. For a copy of your work, press Download hand-in."),
  z: () => editor().undo(), // the browser's own would go to the last file typed in, even if hidden
};

function shortcut(event) {
  const action = (event.ctrlKey || event.metaKey) && SHORTCUTS[event.key];
  if (!action || (event.key === "z" && event.target.closest(".cm-editor, #command, #answer"))) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}
addEventListener("keydown", shortcut, { capture: true });

ask("ready");
