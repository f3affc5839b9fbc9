// Tokens are kept for one tab alone. So a tab that a link has opened, as by a middle click, asks that link's tab for them.

const channel = new BroadcastChannel("tabs");
const WAIT_MS = 300;

/** @type {string[]} The links of this tab that may have been opened in another. */
const opened = [];

/** @param {MouseEvent} event */
function noteLink({ type, target, ctrlKey, metaKey, shiftKey }) {
  const link = target instanceof Element && target.closest("a");
  if (link && (type !== "click" || ctrlKey || metaKey || shiftKey)) opened.push(link.href);
}

for (const type of /** @type {const} */ (["click", "auxclick", "contextmenu"])) addEventListener(type, noteLink);

channel.addEventListener("message", ({ data: { address, kept } }) => {
  if (kept || !opened.includes(address)) return;
  opened.splice(opened.indexOf(address), 1);
  channel.postMessage({ address, kept: { ...sessionStorage } });
});

/** Take over what the opening tab keeps, if there is one. @param {() => void} show It is called again if that is late. */
export function startWithTokens(show) {
  if (sessionStorage.length || !location.hash.startsWith("#/")) return show();
  const timer = setTimeout(show, WAIT_MS);
  channel.addEventListener("message", ({ data: { address, kept } }) => {
    if (!kept || address !== location.href || sessionStorage.length) return;
    clearTimeout(timer);
    for (const [key, value] of Object.entries(kept)) sessionStorage.setItem(key, value);
    show();
  });
  channel.postMessage({ address: location.href });
}
