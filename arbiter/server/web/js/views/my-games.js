// The games and memberships whose links this browser has opened.

import { turnText } from "../attention.js";
import { button, h, render, setTitle } from "../dom.js";
import { feedOf, forget, linkTo, own, poll, savedSeats } from "../my-seats.js";
import { askFirst } from "../parts/controls.js";
import { row } from "../parts/proposals.js";
import { verdict } from "../parts/seat-panel.js";
import { seatNews } from "../seat-feed.js";
import { words } from "../words.js";

/** @param {import("../seat-feed.js").SeatFeed} feed @param {import("../dom.js").Child} [more] */
function gameRow(feed, more) {
  const { game, color = null, player = "…", match_state = "running" } = feed.state ?? {};
  const idle = match_state === "running" ? words.waitingForGame : words.matchStates[match_state];
  const detail = feed.underWay ? turnText(feed) : game?.outcome ? verdict(game.outcome, color) : idle;
  const open = h("a", { class: `button ${feed.awaited ? "primary" : ""}`, href: linkTo(feed) }, words.open);
  return row(game ? words.versus(game.white, game.black) : player, Boolean(feed.state) && detail, open, more);
}

/** @param {import("../my-seats.js").SavedSeat} seat */
function savedRow({ token, member, ended }) {
  const drop = () => forget(token);
  const remove = button(words.forget, ended ? drop : () => askFirst(words.forgetQuestion, words.forget, drop));
  if (!member) return gameRow(feedOf(token), remove);
  return row(
    words.lobby,
    words.youAre(member),
    h("a", { class: "button", href: `#seat=${token}` }, words.open),
    remove,
  );
}

/** @param {AbortSignal} signal */
export function myGamesView(signal) {
  setTitle(words.myGames);
  const list = h("div");
  function draw() {
    const rows = [own.lobby?.seat.underWay && gameRow(own.lobby.seat), ...savedSeats().map(savedRow)].filter(Boolean);
    render(list, rows.length ? h("ul", "card rows", rows) : h("p", "card empty", words.noOwnGames));
  }
  seatNews.addEventListener("change", draw, { signal });
  for (const { token, member } of savedSeats()) if (!member && !feedOf(token).state) poll(token);
  draw();
  return h("div", "member stack", h("h1", {}, words.myGames), list, h("p", "muted", words.myGamesHint));
}
