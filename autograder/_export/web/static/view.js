// What every part of the page uses.
export const $ = (id) => document.getElementById(id);
export const site = JSON.parse($("site").textContent);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function say(text) {
  $("status").textContent = text;
}

// A warning stays until it is closed, or this is called with no text.
export function warn(topic, text, ...more) {
  $(`warning-${topic}`)?.remove();
  const close = make("button", { type: "button", onclick: () => warn(topic) }, "Close");
  if (text) $("warnings").append(make("p", { id: `warning-${topic}` }, text, ...more, close));
}

// Python wrote and escaped the HTML. The stepper's script in it has to run.
export function fill(id, html) {
  $(id).replaceChildren(document.createRange().createContextualFragment(html));
}
