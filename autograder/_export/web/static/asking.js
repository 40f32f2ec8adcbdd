// Ask Python to do a job, and show its answer.
import { editor, show, tabs, work } from "./files.js";
import { call } from "./python.js";
import { $, fill, say } from "./view.js";

const waiting = new Set();

// Returns Python's answer, or {} if there is none. A second press while it works is ignored.
export async function ask(job, values, panel) {
  if (waiting.has(job)) return {};
  waiting.add(job);
  document.body.classList.add("busy");
  const files = work();
  try {
    const answer = await call(job, { files, ...values });
    const isCurrent = JSON.stringify(files) === JSON.stringify(work());
    say(answer.says);
    if ("html" in answer) showPanel(panel ?? "feedback", answer.html, isCurrent);
    if (answer.place && isCurrent) point(...answer.place);
    return { ...answer, isCurrent };
  } catch (error) {
    say(error.message);
    return {};
  } finally {
    waiting.delete(job);
    document.body.classList.toggle("busy", waiting.size > 0);
  }
}

function showPanel(panel, html, isCurrent) {
  $(`show-${panel}`).checked = true;
  fill(panel === "terminal" ? "screen" : panel, html);
  $(panel).scrollTop = panel === "terminal" ? $(panel).scrollHeight : 0;
  if (!editor().view.hasFocus) $("help").scrollIntoView({ block: "nearest" }); // on a phone, it is below the editor
  $(panel).classList.toggle("stale", !isCurrent);
  for (const tab of tabs.values()) tab.editor.markLines(0);
}

export function point(name, line, last = line) {
  if (!tabs.has(name)) return;
  const wasTyping = editor().view.hasFocus;
  show(name);
  editor().markLines(line, last);
  editor().goTo(line);
  if (wasTyping) editor().view.focus();
}
