// The Pyodide that runs the student's code, for autograder/_runner/browser.py.
// A page has no processes. To end this one, its stack is thrown away and its memory copied back.
import { Folder, MB } from "./folder.js";

const [SIGUSR1, SIGXCPU] = [10, 24];
// Chromium's own stack overflows at 170 kB of Python's, or later. A RecursionError says more.
const STACK = 160_000;
const clock = performance.now.bind(performance);
// A device that sleeps looks like one long step of the program. A slow loop takes many such steps.
const [LONG_STEP_MS, MOST_SLEEPS] = [500, 3];
const CHANCE = [
  [Date, "now"],
  [performance, "now"],
  [crypto, "getRandomValues"],
];

export class Child {
  #deadline = Infinity;
  #lastLook = 0;
  #sleeps = []; // their lengths, during this request
  #request = new Uint8Array();
  #lines = "";
  #events = []; // of a suite, during this request
  #slower = 1;
  draws = CHANCE.map(() => []);

  constructor(python, tools, signOfLife, onLine) {
    Object.assign(this, { python, tools, signOfLife, onLine, FS: python.FS, wasm: python._module });
  }

  // `settings` are for child/in_browser.py.
  prepare(settings, memoryMb, diskMb) {
    const { python, wasm, FS } = this;
    const decoder = new TextDecoder();
    python.setStdin({
      read: (buffer) => {
        const part = this.#request.subarray(0, buffer.length);
        this.#request = this.#request.subarray(part.length);
        buffer.set(part);
        return part.length;
      },
    });
    python.setStdout({
      write: (bytes) => {
        const text = decoder.decode(bytes);
        if (text.startsWith('{"at"')) this.onLine(JSON.parse(text).at);
        else if (text.startsWith('{"event"')) this.#onEvent(text);
        else this.#lines += text;
        return bytes.length;
      },
    });
    // Python reads this between steps of a program, and takes a number for a signal.
    const signal = () => this.#signal();
    python.setInterruptBuffer({
      get 0() {
        return signal();
      },
      set 0(_) {},
    });
    if (JSON.parse(settings).packages.length) python.unpackArchive(this.tools, "zip", { extractDir: "/tools" });
    this.folder = new Folder(FS, diskMb);
    python.runPython(`
import json, sys
sys.path.insert(0, "/handout/_engine/autograder/_runner")
from child.in_browser import get_ready
sys._answer, sys._crashed = get_ready(${this.onLine ? "True" : "False"}, **json.loads(${JSON.stringify(settings)}))`);
    // Not in __main__, which a script replaces.
    const [answer, crashed] = ["_answer", "_crashed"].map((name) =>
      wasm.stringToNewUTF8(`__import__("sys").${name}()`),
    );
    this.code = { answer, crashed };
    wasm._PyUnstable_ThreadState_SetStackProtection(wasm._PyThreadState_Get(), wasm.stackSave() - STACK, STACK);
    this.clean = { memory: wasm.HEAPU8.slice(0, wasm._sbrk(0)), stack: wasm.stackSave(), streams: [...FS.streams] };
    this.#limitMemory(wasm.HEAPU8.length + memoryMb * MB);
  }

  #limitMemory(bytes) {
    const { memory } = this.wasm;
    const { grow } = memory;
    memory.grow = (pages) => {
      if (memory.buffer.byteLength + pages * 65536 > bytes) throw new RangeError();
      return grow.call(memory, pages);
    };
  }

  rewind() {
    const { wasm, FS, clean } = this;
    if (!this.isUsed) return;
    this.isUsed = false;
    wasm.HEAPU8.set(clean.memory);
    wasm.stackRestore(clean.stack);
    for (const stream of FS.streams) if (stream && !clean.streams.includes(stream)) FS.close(stream);
  }

  // Returns the time in ms, leaving out any that the device slept during this request.
  #timeAwake() {
    const now = clock();
    this.signOfLife(now);
    if (now - this.#lastLook > LONG_STEP_MS && this.#sleeps.length < MOST_SLEEPS)
      this.#sleeps.push(now - this.#lastLook);
    this.#lastLook = now;
    return this.#sleeps.reduce((time, sleep) => time - sleep, now);
  }

  #signal() {
    const now = this.#timeAwake();
    if (!(now > this.nextLook)) return 0;
    const signal = now > this.#deadline ? SIGXCPU : this.folder.addedMb >= 2 * this.folder.limitMb ? SIGUSR1 : 0;
    this.nextLook = now + (signal ? 500 : 10); // its handler needs time to reply
    return signal;
  }

  // Each test of a suite has a time of its own.
  #onEvent(line) {
    this.#events.push(line);
    this.#deadline = this.#timeAwake() + 1000 * this.#slower * JSON.parse(line).seconds;
  }

  // It gives JSON: the reply, the seconds used, the MB added to the folder, and any events.
  ask(request, seconds, slower = 1) {
    [this.#events, this.#slower] = [[], slower];
    [this.#lastLook, this.#sleeps] = [clock(), []];
    const start = this.#timeAwake();
    [this.isUsed, this.#lines] = [true, ""];
    this.#request = new TextEncoder().encode(`${request}\n`);
    [this.#deadline, this.nextLook] = [start + 1000 * seconds, start + 10];
    // If the browser's own stack overflows, Python's frames are still there to be read.
    if (this.#run(this.code.answer) instanceof RangeError) this.#run(this.code.crashed);
    this.nextLook = Infinity;
    const reply = this.#lines.endsWith("\n") ? this.#lines.split("\n").at(-2) : "null";
    return `[${reply}, ${(this.#timeAwake() - start) / 1000}, ${this.folder.addedMb}, [${this.#events}]]`;
  }

  // Not through runPython, which would give up on this Pyodide once a program had exited.
  #run(code) {
    try {
      this.wasm._PyRun_SimpleString(code);
    } catch (error) {
      return error;
    }
  }

  // The same, but the clocks and chance give what they gave when this game was last run.
  replay(request, seconds, isNewGame) {
    if (isNewGame) this.draws = CHANCE.map(() => []);
    const undo = CHANCE.map(([owner, name], index) => {
      const [real, draws] = [owner[name], this.draws[index]];
      let next = 0;
      owner[name] = (bytes) => {
        if (this.#lines) return real.call(owner, bytes); // it has stopped
        draws[next] ??= real.call(owner, bytes?.slice());
        const drawn = draws[next++];
        bytes?.set(drawn);
        return bytes ?? drawn;
      };
      return () => Object.assign(owner, { [name]: real });
    });
    const answer = this.ask(request, seconds);
    for (const each of undo) each();
    return answer;
  }
}
