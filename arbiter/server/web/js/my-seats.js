// The seats that this browser holds. They are remembered beyond the tab, and kept present from every view.
//
// A tab streams its own seat and its member's lobby. It polls the other seats, since it has only six connections.

import { Refusal, get, tokenOf } from "./api.js";
import { LobbyFeed } from "./lobby-feed.js";
import { SeatFeed, seatNews } from "./seat-feed.js";

const POLL_MS = 3000;
const ASK_WITHIN_MS = 5000;
const MOST_ENDED = 10;

/** @typedef {{token: string, member?: string, invitation?: string, ended?: boolean}} SavedSeat */

/** @type {{lobby?: LobbyFeed, seat?: SeatFeed}} Those of this tab. */
export const own = {};
/** @type {Map<string, SeatFeed>} By token, and without a member's. */
const feeds = new Map();
let following = new AbortController();

/** The latest first. @returns {SavedSeat[]} */
export function savedSeats() {
  try {
    return JSON.parse(localStorage.getItem("seats") ?? "[]");
  } catch {
    return [];
  }
}

/** @param {SavedSeat[]} seats */
function save(seats) {
  const tooOld = seats.filter(({ ended }) => ended).slice(MOST_ENDED);
  try {
    localStorage.setItem("seats", JSON.stringify(seats.filter((seat) => !tooOld.includes(seat))));
  } catch {
    // With the storage full or forbidden, the tab's own seat still works.
  }
}

/** @param {SavedSeat} seat */
export function remember(seat) {
  const seats = savedSeats();
  const old = seats.find(({ token }) => token === seat.token);
  save(old ? seats.map((each) => (each === old ? { ...old, ...seat } : each)) : [seat, ...seats]);
}

/** @param {string} token */
export function forget(token) {
  save(savedSeats().filter((seat) => seat.token !== token));
  for (const key of ["seat", "member"]) if (sessionStorage.getItem(key) === token) sessionStorage.removeItem(key);
  feeds.delete(token);
  connect();
  seatNews.dispatchEvent(new CustomEvent("change"));
}

/** Whether this browser made the seat for a friend. @param {string} token */
export const isFriends = (token) => savedSeats().some(({ invitation }) => invitation?.endsWith(`=${token}`));

/** @param {string} token */
export function feedOf(token) {
  const feed = feeds.get(token) ?? new SeatFeed(token, "/play");
  feeds.set(token, feed);
  return feed;
}

/** The seats with a game that is set or running. */
export function activeFeeds() {
  const saved = savedSeats().map(({ token }) => feeds.get(token));
  return [...new Set([own.seat, own.lobby?.seat, ...saved])].flatMap((feed) => (feed?.underWay ? [feed] : []));
}

/** The address that opens a seat in this tab. @param {SeatFeed} feed */
export const linkTo = (feed) =>
  [own.seat, own.lobby?.seat].includes(feed) ? `#${feed.path}` : `#seat=${feed.holder.token}`;

/**
 * Connect to the tab's seat and lobby. A member's link looks like a seat's, so the server is asked which it is.
 * Returns whether a member's link has just been opened.
 */
export async function identify() {
  const token = tokenOf("seat");
  const isNew = token !== null && token !== own.seat?.holder.token;
  const isMember =
    isNew && !feeds.get(token)?.state && (await get("session", { token }, ASK_WITHIN_MS)).role === "member";
  if (token !== tokenOf("seat")) return false; // A later call has overtaken this one.
  if (isMember) {
    sessionStorage.setItem("member", token);
    if (own.seat) sessionStorage.setItem("seat", own.seat.holder.token);
    else sessionStorage.removeItem("seat");
  } else if (isNew && !isFriends(token)) remember({ token });
  connect();
  return isMember;
}

function connect() {
  const [seat, member] = [tokenOf("seat"), sessionStorage.getItem("member")];
  if (seat !== (own.seat?.holder.token ?? null)) {
    following.abort();
    following = new AbortController();
    own.seat = seat ? feedOf(seat) : undefined;
    own.seat?.follow(following.signal);
  }
  if (member !== (own.lobby?.seat.holder.token ?? null)) {
    own.lobby?.close();
    own.lobby = member ? new LobbyFeed(member) : undefined;
  }
}

/** @param {string} token */
export const poll = (token) =>
  feedOf(token)
    .poll()
    .catch((error) => error instanceof Refusal && error.status === 401 && forget(token));

/** @param {SeatFeed | null} feed */
function note(feed) {
  if (!feed?.state) return;
  const [{ token }, { phase, match_state, player }] = [feed.holder, feed.state];
  const saved = savedSeats().find((seat) => seat.token === token);
  const ended = phase === "over" && match_state !== "failed"; // A failed match may be resumed.
  if (feed === own.lobby?.seat && !saved) remember({ token, member: player });
  if (saved && !saved.ended && ended) remember({ token, ended });
}

export async function keepPresent() {
  seatNews.addEventListener("change", (event) => note(/** @type {CustomEvent} */ (event).detail));
  for (;;) {
    for (const { token, member, ended } of savedSeats()) {
      if (!member && !ended && token !== tokenOf("seat")) await poll(token);
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
