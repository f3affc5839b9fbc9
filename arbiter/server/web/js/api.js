// Tokens, and requests to the server.

import { fixture, h } from "./dom.js";
import { words } from "./words.js";

/** @typedef {"token" | "seat"} Holder Who asks: the viewer, or the player at a seat. */

export class Refusal extends Error {
  /** @param {number} status 0 if there was no answer. @param {string} code @param {string} message */
  constructor(status, code, message, keys = /** @type {string[]} */ ([])) {
    super(message);
    this.status = status;
    this.code = code;
    this.keys = keys; // These keys of a config are at fault.
  }
}

/** @param {Holder} holder */
export const tokenOf = (holder) => sessionStorage.getItem(holder);

/** Move a link's token out of the address bar and the history, and return whether there was one. */
export function takeToken() {
  const [, holder, token] = /^#(token|seat)=([!-~]*)$/.exec(location.hash) ?? [];
  if (!holder) return false;
  sessionStorage.setItem(holder, token);
  history.replaceState(null, "", holder === "seat" ? "#/play" : "#/");
  return true;
}

/** @param {string} path @param {Holder} holder @param {RequestInit} init */
export async function request(path, holder, init) {
  const headers = { Authorization: `Bearer ${tokenOf(holder)}`, ...init.headers };
  const response = await fetch(`api/${path}`, { ...init, headers }).catch(() => {
    throw new Refusal(0, "unreachable", words.unreachable);
  });
  if (response.ok) return response;
  const { error = "", message = response.statusText, keys } = await response.json().catch(() => ({}));
  throw new Refusal(response.status, error, message, keys);
}

const READ_WITHIN_MS = 30_000;

/** @param {string} path @param {Holder} [holder] @returns {Promise<any>} */
export async function get(path, holder = "token") {
  return (await request(path, holder, { signal: AbortSignal.timeout(READ_WITHIN_MS) })).json();
}

/** @param {string} path @param {object} [body] @param {Holder} [holder] @returns {Promise<any>} */
export async function post(path, body = {}, holder = "token") {
  const init = { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  return (await request(path, holder, init)).json();
}

/** By a ticket, so that the browser streams it to disk. @param {string} path @param {Holder} [holder] */
export async function download(path, holder = "token") {
  const { ticket } = await post("tickets", {}, holder);
  h("a", { href: `api/${path}?${new URLSearchParams({ ticket })}`, download: true }).click();
}

/** For a member's own games, which are few enough to hold in memory. @param {string} path @param {string} name */
export async function saveAs(path, name) {
  const href = URL.createObjectURL(await (await request(path, "seat", {})).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), READ_WITHIN_MS);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

let toastTimer = 0;

/** @param {unknown} error */
export function complain(error) {
  const toast = fixture("#toast");
  toast.textContent = messageOf(error);
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), 6000);
}

/** For what is read in the background: a lost connection has its own notice. @param {unknown} error */
export function complainIfRefused(error) {
  if (!(error instanceof Refusal && error.status === 0)) complain(error);
}
