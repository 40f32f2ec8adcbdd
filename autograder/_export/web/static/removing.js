// Remove a student's work from a shared computer: from storage, and from every open tab's Undo.
import { forgetUnsaved } from "./saved.js";
import { ASSIGNMENT, EVERY_ASSIGNMENT, entries, read, write } from "./storage.js";
import { site, warn } from "./view.js";

const REMOVED = `${ASSIGNMENT}removed`;
const removedAtLoad = read(REMOVED);

function otherAssignmentsWithWork() {
  const keys = entries(EVERY_ASSIGNMENT).map(([key]) => key);
  const names = new Set(keys.filter((key) => /\|(file|version|replaced)\|/.test(key)).map((key) => key.split("|")[0]));
  names.delete(site.name);
  return [...names];
}

function startAfresh() {
  forgetUnsaved();
  location.reload(); // the editors' memory goes with the page
}

export function removeWork() {
  const question = `Remove all your work on ${document.title} from this browser, with its earlier versions? This cannot be undone, so press Download hand-in first.`;
  if (!confirm(question)) return;
  const others = otherAssignmentsWithWork();
  const alsoOthers = others.length && confirm(`This browser also has work on ${others.join(", ")}. Remove that too?`);
  for (const name of alsoOthers ? [site.name, ...others] : [site.name]) {
    const prefix = `${EVERY_ASSIGNMENT}${name}|`;
    for (const [key] of entries(prefix)) write(prefix + key);
    write(`${prefix}removed`, String(Date.now()));
  }
  startAfresh();
}

// Another tab may have removed it, even while this page waited behind the Back button.
for (const event of ["storage", "pageshow"])
  addEventListener(event, () => {
    if (![removedAtLoad, undefined].includes(read(REMOVED))) startAfresh();
  });

if (Date.now() - Number(removedAtLoad) < 60_000)
  warn("removed", "Your work was removed from this browser. Delete your zips from the Downloads folder too.");
