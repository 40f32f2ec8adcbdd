// localStorage, which may be full or switched off. docs/develop/design.md lists the keys.
import { site } from "./view.js";

const FORMAT = 1;
export const EVERY_ASSIGNMENT = `cardlab|${FORMAT}|`;
export const ASSIGNMENT = `${EVERY_ASSIGNMENT}${site.name}|`;

function storage() {
  try {
    return localStorage ?? {};
  } catch {
    return {};
  }
}

export const read = (key) => storage()[key];

// Returns [the rest of the key, its text] for each key that starts with this.
export function entries(prefix) {
  const keys = Object.keys(storage()).filter((key) => key.startsWith(prefix));
  return keys.map((key) => [key.slice(prefix.length), read(key)]);
}

// Returns whether it worked. With no text, the key is removed.
export function write(key, text) {
  try {
    if (text === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}
