// What the queue and a match's own view share, and small pieces of forms.

import { complain, messageOf, post } from "../api.js";
import { button, h } from "../dom.js";
import { hasEnded } from "../match-feed.js";
import { duration, number, words } from "../words.js";

/** @param {Match} match */
export const badges = ({ state, passed }) => [
  h("span", `badge ${state}`, words.states[state]),
  passed !== null && h("span", `badge ${passed ? "good" : "bad"}`, passed ? words.passed : words.notPassed),
];

/** @param {Match} match */
export function lineUp({ id, name, players, format }) {
  if (players.length > 2) return `#${id} · ${words.formats[format]} · ${words.playerCount(number(players.length))}`;
  const isInName = players.every((player) => name.includes(player));
  return `#${id} · ${isInName ? words.playerCount("2") : words.versus(...players)}`;
}

/** @param {Match} match */
export function progress({ games, scheduled, time_left_s, state }) {
  const count = words.progress(number(games), number(scheduled));
  const left = h("span", {}, time_left_s !== null && words.timeLeft(duration(time_left_s)));
  const bar = h("progress", { value: games, max: scheduled || 1, "aria-label": count });
  return h("div", `progress is-${state}`, bar, h("div", "spread muted", h("span", {}, count), left));
}

/** @param {Session} session @param {Match} match */
export const mayControl = (session, match) =>
  !session.read_only && ["admin", match.submitted_by].includes(session.role);

/** @param {Session} session @param {Match} match */
export function matchButtons(session, match) {
  if (hasEnded(match) || !mayControl(session, match)) return h("div", "actions");
  /** @param {string} action */
  const act = (action) => post(`matches/${match.id}/${action}`).catch(complain);
  const toggle = match.state === "paused" ? "resume" : "pause";
  const cancel = () => askFirst(words.cancelQuestion(match.name), words.cancelMatch, () => act("cancel"));
  return h(
    "div",
    "actions",
    button(words[toggle], () => act(toggle)),
    button(words.cancel, cancel),
  );
}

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
    await send(valuesOf(element)).catch((error) => (problem.textContent = messageOf(error)));
    submit.disabled = false;
  }
  const element = h("form", { class: "card form", onsubmit }, h("h1", {}, title), fields, problem, submit);
  return element;
}
