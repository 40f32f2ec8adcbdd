// The student's files in localStorage, as plain text. Each address of a site has its own.
import { dropOldestVersion, keepVersion } from "./earlier.js";
import { ASSIGNMENT, entries, read, write } from "./storage.js";
import { warn } from "./view.js";

const here = `${ASSIGNMENT}${new URL(".", location).pathname}|`;
const LAST_EDITED = `${ASSIGNMENT}last edited`;
const unsaved = new Set();

// The second release kept only the address that was last opened, under the assignment's own key.
const lastEdited = read(LAST_EDITED) ?? read(ASSIGNMENT) ?? here;
const pathOf = (prefix) => prefix.slice(ASSIGNMENT.length, -1);
const filesAt = (prefix) => new Map(entries(`${prefix}file|`).sort());

// An address that has no work of its own shows the work that was last saved at any address.
export const hasOwnWork = () => read(`${here}opened`) !== undefined;
const source = () => (hasOwnWork() ? here : lastEdited);

export const savedWork = () => filesAt(source());
export const begunFrom = (name) => read(`${source()}begun from|${name}`);
export const lastCheck = () => read(`${here}last check`) ?? "";
export const keepLastCheck = (record) => keep(`${here}last check`, record);

// Earlier versions make way for the work itself. With no text, the key is removed.
function keep(key, text) {
  unsaved.delete(key);
  while (!write(key, text)) {
    if (dropOldestVersion()) continue;
    unsaved.add(key);
    break;
  }
  warn(
    "storage",
    unsaved.size &&
      "This browser is not saving your work: its storage is full or switched off. Press Download hand-in before you leave, and Bring in a zip when you come back.",
  );
}

// With no text, the file is deleted, or is the starter again.
export function saveFile(name, text, starter) {
  keep(`${here}file|${name}`, text);
  keep(`${here}begun from|${name}`, text === undefined ? undefined : starter);
  keep(`${here}opened`, "yes");
  keep(LAST_EDITED, here);
}

export function onEditElsewhere(apply) {
  const prefix = `${here}file|`;
  addEventListener("storage", ({ key, newValue }) => {
    if (key?.startsWith(prefix)) apply(key.slice(prefix.length), newValue ?? undefined);
  });
}

// Returns [path, files] for each other address on this host that has work on this assignment.
export function workElsewhere() {
  const marks = entries(ASSIGNMENT).filter(([key]) => key.endsWith("/|opened"));
  const prefixes = marks.map(([key]) => ASSIGNMENT + key.slice(0, -"opened".length));
  return prefixes.filter((prefix) => prefix !== here).map((prefix) => [pathOf(prefix), filesAt(prefix)]);
}

function sayWhereTheWorkIsFrom() {
  const latest = filesAt(lastEdited);
  if (lastEdited === here || !latest.size) return;
  const own = filesAt(here);
  if (!hasOwnWork()) warn("address", `This page shows the work that you last saved at ${pathOf(lastEdited)}.`);
  else if ([...latest].some(([name, text]) => own.get(name) !== text))
    warn("address", `You last worked at ${pathOf(lastEdited)}. To get that work here, press Earlier versions.`);
}

// The second release kept one earlier version of a file, from before it was started again.
function moveReplacedFiles() {
  const prefix = `${source()}replaced|`;
  for (const [name, text] of entries(prefix)) if (keepVersion(name, text, "started again")) write(prefix + name);
}

function watchOtherTabs() {
  const tabs = new BroadcastChannel(here);
  tabs.onmessage = ({ data }) => {
    if (data === "anybody?") tabs.postMessage("here");
    warn(
      "tabs",
      data !== "leaving" &&
        "This assignment is open in another tab too. What you type in one is copied to the other, so keep to one and close the rest.",
    );
    if (data === "leaving") tabs.postMessage("anybody?");
  };
  tabs.postMessage("anybody?");
  addEventListener("pagehide", () => tabs.postMessage("leaving"));
}

export const forgetUnsaved = () => unsaved.clear();
addEventListener("beforeunload", (event) => {
  if ([...unsaved].some((key) => key.startsWith(`${here}file|`))) event.preventDefault();
});

keep(`${here}visited`, "yes"); // so that a browser which stores nothing is found before any typing
sayWhereTheWorkIsFrom();
moveReplacedFiles();
watchOtherTabs();
