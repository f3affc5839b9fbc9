// Dialogs, and small pieces of forms.

import { Refusal, messageOf } from "../api.js";
import { button, h } from "../dom.js";
import { words } from "../words.js";

/** @param {string} question @param {string} label @param {() => unknown} action One that cannot be undone. */
export function askFirst(question, label, action) {
  const agree = () => {
    dialog.close();
    action();
  };
  const buttons = [button(words.goBack, () => dialog.close()), button(label, agree, { class: "danger" })];
  const attributes = { "aria-label": question, onclose: () => dialog.remove() };
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", attributes, h("p", {}, question), h("div", "actions", buttons));
  document.body.append(dialog);
  dialog.showModal();
}

/** Close a question whose cause has gone. @param {string} [question] Any, if none is given. */
export function withdrawQuestion(question) {
  for (const dialog of document.querySelectorAll("dialog"))
    if (!question || dialog.ariaLabel === question) dialog.close();
}

/** @param {string} link One that is meant for somebody else. */
export const loopbackHint = (link) =>
  /^(127\.[\d.]+|localhost|\[::1\])$/.test(new URL(link).hostname) && h("p", "note", words.loopbackHint);

/** @param {string} link @param {string} label */
export function copyable(link, label) {
  const input = h("input", { readonly: true, value: link, "aria-label": label, onfocus: () => input.select() });
  const copy = button(words.copy, async () => {
    input.select();
    // Over plain HTTP to another machine, browsers have only the older way.
    if (navigator.clipboard) await navigator.clipboard.writeText(link);
    else if (!document.execCommand("copy")) return;
    copy.textContent = words.copied;
  });
  return h("div", "joined", input, copy);
}

/** @param {HTMLFormElement} element */
export const valuesOf = (element) =>
  Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value)]));

/**
 * Say what a form tells its user if the server finds fault with a key of the config that this input stands for.
 * @template {HTMLElement} Input @param {string} key A table stands for its keys. @param {string} problem @param {Input} input
 */
export function blamedFor(key, problem, input) {
  Object.assign(input.dataset, { key, problem });
  return input;
}

/** @param {HTMLFormElement} element @param {unknown} error */
function explain(element, error) {
  if (!(error instanceof Refusal)) return messageOf(error);
  const inputs = /** @type {HTMLElement[]} */ ([...element.querySelectorAll("[data-key]:enabled")]);
  const blamed = inputs.filter(({ dataset }) => error.keys.some((key) => `${key}.`.startsWith(`${dataset.key}.`)));
  blamed[0]?.focus();
  const problems = new Set(blamed.map(({ dataset }) => dataset.problem));
  return [...problems].join("\n") || (words.formRefusals[error.code] ?? error.message);
}

/**
 * A form that shows why it was refused, and keeps what was typed.
 * @param {string} title @param {string} label @param {(values: Record<string, string>) => Promise<void>} send
 * @param {...import("../dom.js").Child} fields
 */
export function form(title, label, send, ...fields) {
  const [problem, submit] = [h("p", { class: "problem", role: "alert" }), h("button", "primary", label)];
  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    problem.textContent = "";
    await send(valuesOf(element)).catch((error) => (problem.textContent = explain(element, error)));
    submit.disabled = false;
  }
  const oninput = () => void (problem.textContent = "");
  const element = h("form", { class: "card form", onsubmit, oninput }, h("h1", {}, title), fields, problem, submit);
  return element;
}
