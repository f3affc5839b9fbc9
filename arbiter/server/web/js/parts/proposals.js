// Seeks and challenges, and the rows of which the lobby's lists are made.

import { sound } from "../attention.js";
import { button, h, render } from "../dom.js";
import { words } from "../words.js";
import { termsText } from "./terms.js";

/** @import { LobbyFeed } from "../lobby-feed.js" */

/** @param {string} title @param {string | false} detail @param {...import("../dom.js").Child} actions */
export const row = (title, detail, ...actions) =>
  h("li", {}, h("div", {}, h("strong", {}, title), h("p", "muted", detail)), h("div", "actions", actions));

/** @param {LobbyFeed} feed @param {Lobby} lobby @param {Proposal} proposal */
export function proposalRow(feed, { you }, { number, by, to, terms, rematch }) {
  /** @param {"accept" | "decline" | "withdraw"} answer @param {Record<string, unknown>} [look] */
  const offer = (answer, look) => button(words[answer], () => feed.ask(`proposals/${number}/${answer}`), look);
  if (by === you.name) {
    return row(to === null ? words.yourSeek : words.waitingFor(to), termsText(terms, true), offer("withdraw"));
  }
  const title = to === null ? by : rematch ? words.wantsRematch(by) : words.challengesYou(by);
  const accept = offer("accept", { class: "primary", disabled: you.game !== null });
  return row(title, termsText(terms, false), accept, to !== null && offer("decline"));
}

/**
 * It stands above every view, except during a game, where it would move the board.
 * @param {LobbyFeed} feed @param {AbortSignal} signal
 */
export function challengeList(feed, signal) {
  const list = h("ul", { class: "card rows challenges", "aria-live": "polite", hidden: true });
  let challengesToMe = Infinity;
  /** @param {Lobby} lobby */
  function draw(lobby) {
    list.hidden = !lobby.challenges.length || lobby.you.game !== null;
    const toMe = lobby.challenges.filter(({ by }) => by !== lobby.you.name).length;
    if (toMe > challengesToMe) sound();
    challengesToMe = toMe;
    const rows = lobby.challenges.map((challenge) => proposalRow(feed, lobby, challenge));
    render(list, rows);
  }
  feed.on(draw, signal);
  return list;
}
