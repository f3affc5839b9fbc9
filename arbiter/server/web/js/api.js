// Tokens, and requests to the server.

import { fixture, h } from "./dom.js";
import { words } from "./words.js";

/** @typedef {"token" | "seat" | "member" | {token: string}} Holder Who asks: one of the tab's tokens, or another. */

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
export const tokenOf = (holder) => (typeof holder === "string" ? sessionStorage.getItem(holder) : holder.token);

/** Move a link's token out of the address bar and the history, and return whether there was one. */
export function takeToken() {
  const [, holder, token] = /^#(token|seat)=([!-~]*)$/.exec(location.hash) ?? [];
  if (!holder) return false;
  sessionStorage.setItem(holder, token);
  history.replaceState(null, "", holder === "seat" ? "#/play" : "#/");
  return true;
}

/** @returns {never} */
function unreachable() {
  throw new Refusal(0, "unreachable", words.unreachable);
}

/** @param {string} path @param {Holder} holder @param {RequestInit} init */
export async function request(path, holder, init) {
  const headers = { Authorization: `Bearer ${tokenOf(holder)}`, ...init.headers };
  const response = await fetch(`api/${path}`, { ...init, headers }).catch(unreachable);
  if (response.ok) return response;
  const { error = "", message = response.statusText, keys } = await response.json().catch(() => ({}));
  if (!error && response.status > 501) unreachable(); // A proxy says so when the server behind it is down.
  throw new Refusal(response.status, error, message, keys);
}

const READ_WITHIN_MS = 30_000;

/** @param {string} path @param {Holder} [holder] @returns {Promise<any>} */
export async function get(path, holder = "token", withinMs = READ_WITHIN_MS) {
  return (await request(path, holder, { signal: AbortSignal.timeout(withinMs) })).json().catch(unreachable);
}

/** @param {string} path @param {object} [body] @param {Holder} [holder] @returns {Promise<any>} */
export async function post(path, body = {}, holder = "token") {
  const init = { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  return (await request(path, holder, init)).json();
}

const RESEND_MS = 1000;
const COPY_LIFE_MS = 4000;

/**
 * Post to a route that takes an idempotency key, and send a copy every second until one is answered. The earlier copies
 * stay open for a while, since a slow connection cannot be told from a dead one.
 * @param {string} path @param {object} body @param {Holder} holder
 * @param {{onResend?: () => void, withinMs?: number}} [how] @returns {Promise<any>}
 */
export async function send(path, body, holder, { onResend, withinMs = 20_000 } = {}) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const init = {
    method: "POST",
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json", "Idempotency-Key": key },
  };
  const giveUpAt = performance.now() + withinMs;
  let timer = 0;
  return new Promise((resolve, reject) => {
    const sendCopy = () =>
      request(path, holder, { ...init, signal: AbortSignal.timeout(COPY_LIFE_MS) })
        .then((response) => response.json().catch(unreachable))
        .then(resolve, (error) => {
          const isTransient =
            error.status === 0 || error.status === 408 || (error.status === 429 && withinMs === Infinity);
          if (!isTransient || performance.now() > giveUpAt) reject(error);
        });
    timer = setInterval(() => {
      onResend?.();
      sendCopy();
    }, RESEND_MS);
    sendCopy();
  }).finally(() => clearInterval(timer));
}

/** By a ticket, so that the browser streams it to disk. @param {string} path @param {Holder} [holder] */
export async function download(path, holder = "token") {
  const { ticket } = await post("tickets", {}, holder);
  h("a", { href: `api/${path}?${new URLSearchParams({ ticket })}`, download: true }).click();
}

/** For a member's own games, which are few enough to hold in memory. @param {string} path @param {string} name */
export async function saveAs(path, name) {
  const href = URL.createObjectURL(await (await request(path, "member", {})).blob());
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
  toastTimer = setTimeout(dismissComplaint, 6000);
}

export function dismissComplaint() {
  fixture("#toast").hidden = true;
}

/** For what is read in the background: a lost connection has its own notice. @param {unknown} error */
export function complainIfRefused(error) {
  if (!(error instanceof Refusal && error.status === 0)) complain(error);
}
