// The matches and live boards, as the event stream tells them.

import { follow } from "./stream.js";
import { words } from "./words.js";

/** @param {{state: MatchState}} match */
export const hasEnded = (match) => ["finished", "cancelled", "failed"].includes(match.state);

/** @typedef {{snapshot: unknown, match: Match, board: Board, "game-finished": GameEntry, "game-dropped": Board}} News */

export class MatchFeed {
  /** @type {Map<number, Match>} */
  matches = new Map();
  /** @type {Map<string, Board>} By id, and only where one match is followed. */
  boards = new Map();
  #news = new EventTarget();

  /** @param {Session} session @param {number | null} match All, if null. @param {AbortSignal} signal */
  constructor(session, match, signal) {
    const path = match === null ? "events" : `events?match=${match}`;
    const runIsOver = () => session.read_only && [...this.matches.values()].some(hasEnded);
    const goneMessage = () => (runIsOver() ? words.runOver : undefined);
    // A browser has only six connections to a host, so a tab that is out of sight gives up its own.
    let connection = new AbortController();
    const connect = () => follow(path, "token", (name, data) => this.#take(name, data), connection.signal, goneMessage);
    const followIfVisible = () => {
      connection.abort();
      connection = new AbortController();
      if (!document.hidden) connect();
    };
    if (!session.read_only) document.addEventListener("visibilitychange", followIfVisible, { signal });
    signal.addEventListener("abort", () => connection.abort());
    connect();
  }

  /** @template {keyof News} Name @param {Name} name @param {(data: News[Name]) => void} listener */
  on(name, listener) {
    this.#news.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }

  /** @param {string} name @param {any} data */
  #take(name, data) {
    if (name === "snapshot") {
      this.matches = new Map(data.matches.map((/** @type {Match} */ match) => [match.id, match]));
      this.boards = new Map(data.games.map((/** @type {Board} */ board) => [board.id, board]));
    } else if (name === "match") this.matches.set(data.id, data);
    else if (name === "board") this.boards.set(data.id, data);
    else if (name === "game-finished" || name === "game-dropped") this.boards.delete(data.id);
    this.#news.dispatchEvent(new CustomEvent(name, { detail: data }));
  }
}
