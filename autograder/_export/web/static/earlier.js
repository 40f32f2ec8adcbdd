// Earlier versions of the student's files. All addresses of an assignment share them.
import { ASSIGNMENT, entries, write } from "./storage.js";

const PREFIX = `${ASSIGNMENT}version|`;
// Each reason has its own allowance, so that typing never pushes out what a button replaced.
const MOST_FOR_A_REASON = 5;
const MOST_CHARACTERS = 1_000_000; // a browser gives a host about five times this
export const REASONS = {
  typed: "while you typed",
  checked: "when you pressed Check",
  cut: "before you deleted or pasted over a lot",
  formatted: "before Format",
  "started again": "before you started it again",
  deleted: "before you deleted it",
  "brought in": "before you brought in a file",
  "brought back": "before you brought back another version",
};

// Returns { key, time, reason, name, text } for each version, newest first.
export function versions() {
  const found = entries(PREFIX).map(([rest, text]) => {
    const [time, reason, ...name] = rest.split("|");
    return { key: PREFIX + rest, time: Number(time), reason, name: name.join("|"), text };
  });
  return found.sort((a, b) => b.time - a.time);
}

// Returns whether this text can be brought back.
export function keepVersion(name, text, reason) {
  const before = versions();
  const time = Math.max(Date.now(), (before[0]?.time ?? 0) + 1);
  while (!write(`${PREFIX}${time}|${reason}|${name}`, text)) if (!dropOldestVersion()) return false;
  let [alike, characters] = [1, text.length];
  for (const old of before) {
    const isRepeat = old.name === name && old.text === text;
    const isTooMany = !isRepeat && old.name === name && old.reason === reason && ++alike > MOST_FOR_A_REASON;
    if (isRepeat || isTooMany || characters + old.text.length > MOST_CHARACTERS) write(old.key);
    else characters += old.text.length;
  }
  return true;
}

// Returns whether there was one to drop.
export function dropOldestVersion() {
  const oldest = versions().at(-1);
  return oldest !== undefined && write(oldest.key);
}
