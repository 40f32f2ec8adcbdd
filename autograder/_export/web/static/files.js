// The tabs: the student's files, saved as they change, and then the provided ones.
import { keepVersion, versions } from "./earlier.js";
import { Editor } from "./editor.js";
import { begunFrom, hasOwnWork, onEditElsewhere, saveFile, savedWork } from "./saved.js";
import { $, make, site, warn } from "./view.js";

export const starter = new Map(site.starter);
export const provided = new Map(site.provided);
export const tabs = new Map();
export let current;
export const editor = () => tabs.get(current).editor;

const MS_BETWEEN_VERSIONS = 5 * 60_000;
const LARGE_CUT = 100; // characters
const keptAt = new Map();

export function work() {
  const own = [...tabs].filter(([name]) => !provided.has(name));
  return Object.fromEntries(own.map(([name, { editor }]) => [name, editor.text]));
}

export function show(name) {
  current = name;
  for (const [each, { radio, pane }] of tabs) {
    radio.checked = each === name;
    pane.hidden = each !== name;
  }
  $("reset").disabled = provided.has(name);
  $("reset").textContent = starter.has(name) || provided.has(name) ? "Start this file again" : "Delete this file";
}

function markFeedbackStale() {
  $("feedback").classList.toggle("stale", $("feedback").querySelector("h2") !== null);
}

// The first save at an address takes every file, since they may have come from another address.
function save(changed) {
  markFeedbackStale();
  const files = work();
  const names = hasOwnWork() ? [changed] : [...Object.keys(files), changed];
  for (const name of names)
    saveFile(name, files[name] === starter.get(name) ? undefined : files[name], starter.get(name));
}

// Returns false if this text is the student's own, and could not be kept.
function keepOwn(name, text, reason) {
  if (!text || text === starter.get(name)) return true;
  keptAt.set(name, Date.now());
  return keepVersion(name, text, reason);
}

export function keepAll(reason) {
  for (const [name, text] of Object.entries(work())) keepOwn(name, text, reason);
}

// Keeps these files as earlier versions. Returns whether to go on and replace them.
export function mayReplace(names, reason) {
  const files = work();
  const unkept = names.filter((name) => !keepOwn(name, files[name], reason));
  return !unkept.length || confirm(`This browser cannot keep an earlier version of ${unkept.join(", ")}. Go on?`);
}

function onTyping(name, before, removed) {
  if (removed >= LARGE_CUT) keepOwn(name, before, "cut");
  else if (Date.now() - (keptAt.get(name) ?? 0) > MS_BETWEEN_VERSIONS) keepOwn(name, before, "typed");
  save(name);
}

function open(name, text) {
  const className = provided.has(name) ? "provided" : "";
  const radio = make("input", { type: "radio", name: "file", onchange: () => show(name) });
  const pane = make("div", { className, hidden: true });
  const firstProvided = className ? null : $("files").querySelector(".provided");
  $("files").insertBefore(make("label", { className }, radio, name), firstProvided);
  $("editors").append(pane);
  const editor = new Editor(pane, name, text, className ? null : (...change) => onTyping(name, ...change));
  tabs.set(name, { radio, pane, editor });
}

// With no text, the file goes back to its starter, or else is deleted.
function display(name, text) {
  const wanted = text ?? starter.get(name);
  const tab = tabs.get(name);
  if (wanted === undefined) {
    tab?.radio.parentNode.remove();
    tab?.pane.remove();
    tabs.delete(name);
    if (current === name) show(site.starter[0][0]);
  } else if (tab) tab.editor.text = wanted;
  else open(name, wanted);
}

export function put(name, text) {
  display(name, text);
  save(name);
}

const saved = savedWork();
for (const [name, text] of new Map([...starter, ...saved])) {
  if (provided.has(name)) continue;
  // So that Undo takes back Start this file again, even after a reload.
  const last = versions().find((version) => version.name === name);
  open(name, last?.reason === "started again" && !saved.has(name) ? last.text : text);
  display(name, text);
}
const clashes = [...saved].filter(([name]) => provided.has(name));
const link = ([name, text]) => make("a", { href: URL.createObjectURL(new Blob([text])), download: name }, `${name} `);
warn(
  "clash",
  clashes.length && "A provided file now has the name of one of yours. Download yours, and add it under another name: ",
  ...clashes.map(link),
);
for (const [name, text] of provided) if (text !== null) open(name, text);
show(site.starter[0][0]);
onEditElsewhere((name, text) => {
  display(name, text); // a save would undo the next key that is typed in the other tab
  markFeedbackStale();
});

const renewed = [...saved.keys()].filter((name) => begunFrom(name) !== starter.get(name));
warn(
  "release",
  renewed.length &&
    `The starter of ${renewed.join(", ")} has changed since you began. Your version is kept. To see the new one, press Start this file again, and then Undo to get yours back.`,
);
