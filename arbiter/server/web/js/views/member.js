// The views that a member's or a guest's link opens.

import { h } from "../dom.js";
import { challengeList } from "../parts/proposals.js";
import { historyView } from "./history.js";
import { lobbyView } from "./lobby.js";
import { playView } from "./play.js";
import { watchView } from "./watch.js";

/**
 * Null if the path is none of theirs.
 * @param {import("../lobby-feed.js").LobbyFeed} feed @param {string} path @param {AbortSignal} signal
 */
export function memberView(feed, path, signal) {
  const [, watched] = /^\/watch\/(\d+)$/.exec(path) ?? [];
  const view =
    (path === "/lobby" && lobbyView(feed, signal)) ||
    (path === feed.seat.path && playView(feed.seat, null, signal, feed)) ||
    (path === "/history" && historyView()) ||
    (watched && watchView(Number(watched), signal));
  return view ? h("div", "member", challengeList(feed, signal), view) : null;
}
