// Server-sent events that outlast a lost connection. EventSource cannot send a token, nor notice a silent line.

import { Refusal, request } from "./api.js";
import { fixture } from "./dom.js";
import { words } from "./words.js";

const SILENCE_MS = 35_000; // The server says something every 15 s.
export const LIVE_SILENCE_MS = 5000; // Where clocks may be running, it does so every 2 s.
const HEADERS_MS = 5000; // The browser may have picked a connection that died while it was idle.
const RETRY_MS = [250, 500, 1000, 2000, 3000];

/** @type {Map<AbortSignal, {text: string, at: number}>} The streams that are not working, each with its notice. */
const troubles = new Map();

/** Since when nothing has been heard of the server, by `performance.now()`. Undefined while all is well. */
export const lostAt = () => [...troubles.values()].find(({ text }) => text !== words.badToken)?.at;

/**
 * Each connection begins with the whole state, so nothing is missed. It ends if what it follows is not there.
 * @param {string} path
 * @param {import("./api.js").Holder} holder
 * @param {(name: string, data: any) => void} onEvent
 * @param {AbortSignal} signal
 * @param {() => string | undefined} [goneMessage] What to say if the server is gone for good.
 * @param {() => number | undefined} [silenceMs] After how long a silence the connection counts as dead, if that
 *   is not always `LIVE_SILENCE_MS`.
 */
export async function follow(path, holder, onEvent, signal, goneMessage, silenceMs) {
  const notify = (/** @type {string} */ text) => setTrouble(signal, text);
  signal.addEventListener("abort", () => notify(""));
  for (let failures = 0; !signal.aborted; failures++) {
    const line = new AbortController();
    const hangUp = () => line.abort();
    signal.addEventListener("abort", hangUp, { signal: line.signal });
    addEventListener("offline", hangUp, { signal: line.signal });
    let watchdog = setTimeout(hangUp, HEADERS_MS);
    try {
      const response = await request(path, holder, { signal: line.signal });
      clearTimeout(watchdog);
      // The first event may have to be read from a large store, so each attempt allows more time for it.
      watchdog = setTimeout(hangUp, silenceMs?.() ?? Math.min(SILENCE_MS, LIVE_SILENCE_MS * (failures + 1)));
      for await (const [name, data] of eventsOf(response)) {
        clearTimeout(watchdog);
        if (failures) notify("");
        failures = 0;
        if (name) onEvent(name, JSON.parse(data));
        watchdog = setTimeout(hangUp, silenceMs ? (silenceMs() ?? SILENCE_MS) : LIVE_SILENCE_MS);
      }
    } catch (error) {
      if (error instanceof Refusal && error.status === 401) return notify(words.badToken);
      if (error instanceof Refusal && error.code === "not-found") return notify("");
      if (!(error instanceof Refusal)) reportError(error);
    } finally {
      clearTimeout(watchdog);
      hangUp();
    }
    if (signal.aborted) return;
    const gone = goneMessage?.();
    notify(gone ?? words.reconnecting);
    if (gone) return;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS[Math.min(failures, RETRY_MS.length - 1)]));
  }
}

/** Names and data; a heartbeat has no name. @param {Response} response */
async function* eventsOf(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  while (reader) {
    const { value } = await reader.read().catch(() => ({ value: undefined }));
    if (value === undefined) return;
    const blocks = (unread + value).split("\n\n");
    unread = blocks.pop() ?? "";
    for (const block of blocks) {
      const lines = block.split("\n");
      yield ["event: ", "data: "].map((key) => lines.find((line) => line.startsWith(key))?.slice(key.length) ?? "");
    }
  }
}

/** @param {AbortSignal} stream @param {string} text */
function setTrouble(stream, text) {
  if (text) troubles.set(stream, { text, at: troubles.get(stream)?.at ?? performance.now() });
  else troubles.delete(stream);
  const notice = fixture("#connection");
  notice.textContent = [...troubles.values()].at(-1)?.text ?? "";
  notice.hidden = !troubles.size;
}
