// Server-sent events that outlast a lost connection. EventSource cannot send a token, nor notice a silent line.

import { Refusal, request } from "./api.js";
import { fixture } from "./dom.js";
import { words } from "./words.js";

const SILENCE_MS = 35_000; // The server says something every 15 s.
const RETRY_MS = [250, 500, 1000, 2000, 3000];

/**
 * Each connection begins with the whole state, so nothing is missed. It ends if what it follows is not there.
 * @param {string} path
 * @param {import("./api.js").Holder} holder
 * @param {(name: string, data: any) => void} onEvent
 * @param {AbortSignal} signal
 * @param {() => string | undefined} [goneMessage] What to say if the server is gone for good.
 */
export async function follow(path, holder, onEvent, signal, goneMessage) {
  signal.addEventListener("abort", () => notify(""));
  for (let failures = 0; !signal.aborted; failures++) {
    const line = new AbortController();
    const hangUp = () => line.abort();
    signal.addEventListener("abort", hangUp, { signal: line.signal });
    addEventListener("offline", hangUp, { signal: line.signal });
    let watchdog = setTimeout(hangUp, SILENCE_MS);
    try {
      for await (const [name, data] of eventsOf(await request(path, holder, { signal: line.signal }))) {
        clearTimeout(watchdog);
        watchdog = setTimeout(hangUp, SILENCE_MS);
        if (failures) notify("");
        failures = 0;
        if (name) onEvent(name, JSON.parse(data));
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

/** @param {string} text */
function notify(text) {
  const notice = fixture("#connection");
  notice.textContent = text;
  notice.hidden = !text;
}
