// The page's side of the worker in which Python runs, so that no program can freeze it.
import { make, say, site } from "./view.js";

// Python says twice a second that it is alive, but some built-ins never let it.
const STUCK_SECONDS = 8;
const pyodide = new URL(site.pyodide, location).href;
let worker;
let queue = Promise.resolve();

// It gives { value }, { error } or { stuckAt }.
function exchange(message, patience) {
  return new Promise((resolve) => {
    let [silence, stuckAt] = [0, null];
    const end = (outcome) => {
      clearInterval(timer);
      resolve(outcome);
    };
    // Ticks are counted, and not time, since a tablet may have slept.
    const timer = setInterval(() => ++silence > patience && end({ stuckAt }), 1000);
    worker.onerror = (event) => end({ error: event.message ?? "a file is missing" });
    worker.onmessage = ({ data }) => {
      silence = 0;
      stuckAt = data.at ?? stuckAt;
      if (data.progress) say(data.progress);
      if ("value" in data || "error" in data) end(data);
    };
    worker.postMessage(message);
  });
}

async function start(saysLines) {
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  const { hashes, name } = site;
  const { error } = await exchange({ start: { pyodide, hashes, name, saysLines } }, Infinity);
  if (error === undefined) return;
  stop();
  throw new Error(
    `Python could not be loaded (${error}). Check your connection and try again, or reload. If your school blocks it, tell your instructor.`,
  );
}

function stop() {
  worker.terminate();
  worker = undefined;
}

async function callNow(job, values, saysLines = false) {
  if (!worker) {
    if (!saysLines) say("Loading Python, which takes a moment. You can write meanwhile.");
    await start(saysLines);
  }
  const { value, error, stuckAt } = await exchange({ job, values }, STUCK_SECONDS);
  if (saysLines || !value) stop();
  if (value) return value;
  if (error) throw new Error(`Something went wrong in the page, but your work is not lost: ${error}`);
  if (saysLines) return stuck(stuckAt);
  say("Your code has stopped answering. Looking for the line…");
  return callNow(job, values, true);
}

function stuck(place) {
  const says = `Your code had to be stopped${place ? ` at ${place[0]}, line ${place[1]}` : ""}.`;
  const hint =
    "It was stuck inside one of Python's own functions. Look for sum, max or in, used on a huge range or on something endless.";
  return { says, place, html: make("p", {}, `${says} ${hint}`).outerHTML };
}

// Call a method of autograder._student.web.page.Page. Calls take turns.
export function call(job, values = {}) {
  const answer = queue.then(() => callNow(job, values));
  queue = answer.catch(() => {});
  return answer;
}
