// Forms are sent in the background, one at a time, and the page is then swapped for
// the server's. So the page never shows a change that is not on the disk.
const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const formNamed = (id) => $$("form").find((form) => form.getAttribute("id") === id);
const waiting = [];
let isBusy = false;
let isLeaving = false;

function say(text, kind = "") {
  Object.assign($("#status"), { textContent: text, className: kind });
}

// Each step finds its button only when its turn comes, on the page as it is then.
async function inTurn(step) {
  waiting.push(step);
  if (isBusy) return;
  isBusy = true;
  while (waiting.length) {
    if ((await waiting.shift()()) === false) waiting.length = 0;
  }
  isBusy = false;
}

const fieldsOf = (form) => $$("input:not([type=hidden]), textarea, select", form);
const isTyped = (field) =>
  field.matches("textarea, input:not([type=checkbox], [type=number])") && field.value !== field.defaultValue;
const isChanged = (field) =>
  field.type === "checkbox"
    ? field.checked !== field.defaultChecked
    : field.options
      ? field.selectedIndex !==
        Math.max(
          0,
          [...field.options].findIndex((option) => option.defaultSelected),
        )
      : field.value !== field.defaultValue;

// `sent` is the form that was saved, and `body` what it held then.
function swap(html, sent, body) {
  const page = $("#page", new DOMParser().parseFromString(html, "text/html"));
  if (!page) throw new Error("The server sent no page.");
  // More may have been typed into the form while it was on its way.
  const wasSaved = (form, field) =>
    form === sent && field.type !== "checkbox" && field.value === (body.get(field.name) ?? field.value);
  const scrolls = $$("#panel, #work").map((pane) => [pane.id, pane.scrollTop]);
  const folds = $$("details[id]").map((fold) => [fold.id, fold.open]);
  const noteLine =
    sent?.getAttribute("id") === "note" && wasSaved(sent, sent.elements.text)
      ? null
      : $(".source #note")?.parentNode.id;
  const focused = document.activeElement;
  const drafts = $$("form[id]").flatMap((form) =>
    fieldsOf(form)
      .filter((field) => !wasSaved(form, field) && (isChanged(field) || field === focused))
      .map((field) => [form.getAttribute("id"), field]),
  );
  const top = scrollY;
  $("#page").replaceWith(page);
  for (const [id, open] of folds) document.getElementById(id)?.toggleAttribute("open", open);
  if (noteLine) moveNote(document.getElementById(noteLine));
  for (const [id, old] of drafts) {
    const isSame = (field) => field.name === old.name && (old.type !== "checkbox" || field.value === old.value);
    const field = formNamed(id) && fieldsOf(formNamed(id)).find(isSame);
    // Of a comment that grew while it was being saved, only the new words are left to save.
    const saved = old.form === sent && old.name === "text" ? body.get("text") : "";
    const value = saved && old.value.startsWith(saved) ? old.value.slice(saved.length).trimStart() : old.value;
    if (field && isChanged(old)) Object.assign(field, { value, checked: old.checked });
    if (old === focused) field?.focus({ preventScroll: true });
  }
  for (const [id, at] of scrolls) document.getElementById(id).scrollTop = at;
  scrollTo(scrollX, top);
  showLocalTimes();
}

async function send(form, button) {
  say("Saving…", "busy");
  try {
    const body = new URLSearchParams(new FormData(form, button));
    const answer = await fetch(form.getAttribute("action") ?? location.href, { method: "POST", body });
    const html = await answer.text();
    const fresh = async () => (await fetch(location.href)).text();
    if (answer.ok) {
      const stays = form.hasAttribute("data-stay");
      const shown = $("[name=seen]")?.value;
      swap(stays ? await fresh() : html, form, body);
      // Hiding names is no sign that the marker has read what others did meanwhile.
      if (stays && shown) for (const field of $$("[name=seen]")) field.value = shown;
      document.title = `${$("#page > template").content.textContent} · cardlab`;
      say("Saved");
      // Keys that were pressed before a notice of others' changes could now undo those.
      return !$("#notice");
    }
    const message = $("#message", new DOMParser().parseFromString(html, "text/html"));
    if (answer.status === 409) swap(await fresh());
    say(`Not saved. ${message.textContent}`, "failed");
  } catch {
    say("The server did not answer, so this may not be saved. When it is back, try again.", "failed");
  }
  return false;
}

function leave(link) {
  isLeaving = true;
  location.href = link.href;
  setTimeout(() => (isLeaving = false), 2000); // the marker may choose to stay
  return false;
}

function moveNote(line) {
  const note = $("#note");
  if (!note || !line) return;
  note.elements.file.value = line.parentNode.dataset.file;
  note.elements.line.value = line.id.split("-").pop();
  line.append(note);
  return note;
}

function showLocalTimes() {
  const style = { dateStyle: "medium", timeStyle: "short" };
  for (const time of $$("time")) time.textContent = new Date(time.dateTime).toLocaleString([], style);
}

document.addEventListener("submit", (event) => {
  if (event.target.getAttribute("method") !== "post") return;
  event.preventDefault();
  const id = event.target.getAttribute("id");
  const [name, value] = [event.submitter?.name, event.submitter?.value];
  // A double click must not add the same adjustment twice.
  if (isBusy && event.target.dataset.sent) return;
  event.target.dataset.sent = "yes";
  inTurn(() => {
    const form = id ? formNamed(id) : event.target;
    const isSame = (button) => button.type === "submit" && button.name === name && button.value === value;
    return form && send(form, $$("button", form).find(isSame));
  });
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") {
    if (target.closest(".source #note")) {
      const note = $("#note");
      $("#note-home").append(note);
      if (!note.elements.text.value) note.reset();
    }
    return target.blur();
  }
  if (key === "Enter" && target.matches("textarea") && (event.ctrlKey || event.metaKey))
    return target.form.requestSubmit();
  // Enter would press the form's first button, whichever field it was typed in.
  if (key === "Enter" && target.matches("#group input")) {
    event.preventDefault();
    return $("button", target.closest(".row") ?? target)?.click();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || isLeaving) return;
  const find = () => $$("[data-key]").find((each) => each.dataset.key === key);
  if (target.matches("input:not([type=checkbox]), textarea, select") || !(find() || (isBusy && key === "z"))) return;
  event.preventDefault();
  if (find()?.matches("input, textarea")) return find().focus();
  inTurn(() => {
    const control = find();
    return control?.matches("a") ? leave(control) : control && send(control.form, control);
  });
});

document.addEventListener("click", (event) => {
  const { target } = event;
  // By the second click of a double click, the page may have another button in that place.
  if (event.detail > 1 && target.closest("form[method=post] button")) return event.preventDefault();
  if (target.matches(".source[data-file] > li")) moveNote(target)?.elements.text.focus();
  if (target.matches("[data-reuse]")) {
    const { text } = target.form.elements;
    const wasEmpty = !text.value;
    text.value = `${text.value} ${target.dataset.reuse}`.trim();
    if (wasEmpty && target.closest(".source")) target.form.requestSubmit();
  }
  if (target.matches("[data-reword]")) {
    const { text, edit } = formNamed("comment").elements;
    if (text.value) say("First save or clear the comment that you are writing.", "failed");
    else [text.value, edit.value] = [target.dataset.text, target.dataset.reword];
    text.focus();
  }
  if (target.matches("[data-tick]")) {
    for (const box of $$("[name=student]")) box.checked = Boolean(target.dataset.tick);
  }
  if (target.matches("a[href^='#cause-']")) $(target.hash).open = true;
  if (target.matches("input[readonly]")) target.select();
});

// "Saved" must not seem to be about what is being typed.
document.addEventListener("input", ({ target }) => {
  if (!$("#status").className) say("");
  // An emptied box starts a new comment, and no longer rewords an old one.
  if (target.matches("#comment textarea") && !target.value) target.form.elements.edit.value = "";
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("#filters select")) target.form.submit();
});

addEventListener("beforeunload", (event) => {
  const hasDraft = $$("form[method=post]").flatMap(fieldsOf).some(isTyped);
  if (hasDraft || (isBusy && !isLeaving)) event.preventDefault();
});

showLocalTimes();
