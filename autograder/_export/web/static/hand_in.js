// Download the work as it is now. This needs neither Python nor the editor.
import { begunFrom } from "./saved.js";
import { make, say, site } from "./view.js";
import { checksum, zipped } from "./zip.js";

export function download(files) {
  // When the zip is brought in again, bringing_in.py reads from this what it was begun from.
  const starters = site.starter.map(([name, text]) => [name, checksum(begunFrom(name) ?? text)]);
  const label = { cardlab: 1, assignment: site.name, starters: Object.fromEntries(starters) };
  const href = URL.createObjectURL(zipped(files, JSON.stringify(label)));
  make("a", { href, download: `${site.name}.zip` }).click();
  const names = Object.keys(files).sort();
  const large = names.filter((name) => name.endsWith(".py") && new Blob([files[name]]).size > site.longest);
  const note = large.length ? ` But ${large.join(", ")} is too large to be graded.` : "";
  say(`Hand in the newest ${site.name}.zip from your downloads. It holds: ${names.join(", ")}.${note}`);
}
