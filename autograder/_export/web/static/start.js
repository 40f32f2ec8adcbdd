// Start the page. If the editor cannot be fetched, the saved work can still be had, or removed.
import { download } from "./hand_in.js";
import { removeWork } from "./removing.js";
import { savedWork } from "./saved.js";
import { $, make, say, site, warn } from "./view.js";

$("download").onclick = () => download(Object.fromEntries([...site.starter, ...savedWork()]));
$("remove").onclick = removeWork;

if (window.top !== window.self)
  warn(
    "frame",
    "This page is inside another one, where some browsers forget your work when you close them. Download your hand-in before you leave. It is safer to work in ",
    make("a", { href: location.href, target: "_blank" }, "a tab of its own"),
    ". If your work is not there, bring in that zip.",
  );

say("Loading the editor…");
try {
  await import("./page.js");
} catch (error) {
  say(
    `The editor could not be loaded (${error.message}). Check your connection, and reload. If your school blocks it, tell your instructor. Download hand-in still gives your saved work.`,
  );
}
