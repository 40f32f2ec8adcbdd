// One Pyodide runs the checks. The student's code is in a second, as `grade` keeps it in a child.
import { Child } from "./child.js";

let page;
let lastSign = 0;

function signOfLife(now = performance.now()) {
  if (now - lastSign < 500) return;
  lastSign = now;
  postMessage({});
}

async function fetched(address, integrity) {
  const response = await fetch(address, { integrity }).catch(() => {
    throw new Error(`${address} did not come, or is not the file that this site was made with`);
  });
  if (!response.ok) throw new Error(`${response.status} for ${address}`);
  return response.arrayBuffer();
}

// `hashes` has the hash of each of Pyodide's files. Its two scripts come first.
async function start({ pyodide, hashes, name, saysLines }) {
  const wanted = [[`${name}-handout.zip`], ["tools.zip"], ...hashes.map(([file, hash]) => [pyodide + file, hash])];
  const addresses = wanted.map(([address]) => address);
  const downloads = await Promise.all(wanted.map((each) => fetched(...each)));
  const [handout, tools, ...scripts] = downloads;
  // Each file is fetched once for both, and given its type here, since some hosts give the wrong one.
  const typed = (bytes, type) => new Blob([bytes], { type });
  self.fetch = async (address) => new Response(typed(downloads[addresses.indexOf(`${address}`)], "application/wasm"));
  const imported = (bytes) => import(URL.createObjectURL(typed(bytes, "text/javascript")));
  const [{ loadPyodide }, runtime] = await Promise.all(scripts.slice(0, 2).map(imported));
  const options = { indexURL: pyodide, createPyodideModule: runtime.default, env: { PYTHONHASHSEED: "0" } };
  const judge = await loadPyodide({ ...options, _makeSnapshot: true });
  const other = await loadPyodide({ ...options, _loadSnapshot: judge.makeMemorySnapshot() });
  for (const python of [judge, other]) python.unpackArchive(handout, "zip", { extractDir: "/handout" });
  judge.unpackArchive(tools, "zip", { extractDir: "/tools" });
  judge.runPython("import sys; sys.path[:1] = '/handout/_engine', '/tools'");
  const child = new Child(other, tools, signOfLife, saysLines && ((at) => postMessage({ at })));
  const progress = (text) => postMessage({ progress: text });
  page = judge.pyimport("autograder._student.web.page").Page("/handout", name, child, progress);
  judge.setInterruptBuffer({
    get 0() {
      signOfLife();
      return 0;
    },
    set 0(_) {},
  });
}

self.onmessage = async ({ data }) => {
  try {
    if (data.start) postMessage({ value: await start(data.start) });
    else postMessage({ value: JSON.parse(page.answer(data.job, JSON.stringify(data.values))) });
  } catch (error) {
    console.error(error); // in full, for whoever helps
    postMessage({
      error: String(error.message ?? error)
        .trim()
        .split("\n")
        .pop(),
    });
  }
};
