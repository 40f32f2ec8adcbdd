// The list from which a student brings back an earlier version of a file.
import { REASONS, versions } from "./earlier.js";
import { current, mayReplace, provided, put, show, work } from "./files.js";
import { workElsewhere } from "./saved.js";
import { $, make, say } from "./view.js";

const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

function bringBack(name, text) {
  if (!mayReplace([name], "brought back")) return;
  put(name, text);
  show(name);
  $("versions").close();
  say(`Brought back ${name}. What it replaced is under Earlier versions.`);
}

function entry({ name, text, label }) {
  const button = make("button", { type: "button", onclick: () => bringBack(name, text) }, "Bring this back");
  const summary = make("summary", {}, make("b", {}, name), `, ${label}`);
  return make("details", { name: "version" }, summary, button, make("pre", { tabIndex: 0 }, text));
}

export function listVersions() {
  const now = work();
  const choices = [
    ...versions().map((each) => ({ ...each, label: `${when(each.time)}, ${REASONS[each.reason]}` })),
    ...workElsewhere().flatMap(([path, files]) =>
      [...files].map(([name, text]) => ({ name, text, label: `as saved at ${path}` })),
    ),
  ].filter(({ name, text }) => now[name] !== text && !provided.has(name));
  choices.sort((a, b) => (b.name === current) - (a.name === current));
  const nothing = make("p", {}, "There are none yet. They are kept as you type, and before a file is replaced.");
  $("version-list").replaceChildren(...(choices.length ? choices.map(entry) : [nothing]));
  $("version-list").querySelector("details")?.toggleAttribute("open");
  $("versions").showModal();
}
