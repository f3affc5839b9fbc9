// The matches and live boards, as the event stream tells them.

import { Refusal, get } from "./api.js";
import { follow } from "./stream.js";
import { words } from "./words.js";

/** @param {{state: MatchState}} match */
export const hasEnded = (match) => ["finished", "cancelled", "failed"].includes(match.state);

/** @typedef {{snapshot: unknown, match: Match, board: Board, "game-finished": GameEntry, "game-dropped": Board}} News */

/** @type {RunEnd | undefined} What `--watch` sent as it ended. Its server is gone then, so later views show this. */
let runEnd;

/**
 * Ask the server, unless a run has ended and left the answer behind.
 * @param {string} path @param {(end: RunEnd) => unknown} [kept] @returns {Promise<any>}
 */
export async function read(path, kept) {
  if (!runEnd) return get(path);
  return kept?.(runEnd) || Promise.reject(new Refusal(410, "gone", words.runOver));
}

export class MatchFeed {
  /** @type {Map<number, Match>} */
  matches = new Map();
  /** @type {Map<string, Board & {heardAt: number}>} By id. Each has its moves since the stream began, without gaps. */
  boards = new Map();
  #news = new EventTarget();

  /**
   * @param {Session} session @param {number | null} match All, if null. @param {AbortSignal} signal
   * @param {boolean} [whileHidden] A browser has only six connections to a host, so few hidden tabs may keep theirs.
   */
  constructor(session, match, signal, whileHidden = false) {
    const path = match === null ? "events" : `events?match=${match}`;
    const goneMessage = () => {
      const run = session.read_only && this.matches.get(1);
      if (run && hasEnded(run)) return run.state === "finished" ? words.runOver : words.runStopped;
    };
    /** @type {AbortController | undefined} */
    let connection;
    const followIfWanted = () => {
      if (connection && whileHidden) return;
      connection?.abort();
      connection = document.hidden && !whileHidden ? undefined : new AbortController();
      if (connection) follow(path, "token", (name, data) => this.#take(name, data), connection.signal, goneMessage);
    };
    document.addEventListener("visibilitychange", followIfWanted, { signal });
    signal.addEventListener("abort", () => connection?.abort());
    if (runEnd) queueMicrotask(() => this.#take("run-ended", runEnd));
    followIfWanted();
  }

  /** @template {keyof News} Name @param {Name} name @param {(data: News[Name]) => void} listener */
  on(name, listener) {
    this.#news.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }

  /** @param {string} name @param {any} data */
  #take(name, data) {
    if (name === "run-ended") {
      runEnd = data;
      [name, data] = ["snapshot", { matches: [data.match], games: [] }];
    }
    if (name === "snapshot") {
      this.matches = new Map(data.matches.map((/** @type {Match} */ match) => [match.id, match]));
      this.boards.clear();
      for (const board of data.games) this.#extend(board);
    } else if (name === "match") this.matches.set(data.id, data);
    else if (name === "board") this.#extend(data);
    else if (name === "game-finished" || name === "game-dropped") this.boards.delete(data.id);
    this.#news.dispatchEvent(new CustomEvent(name, { detail: data }));
  }

  /** @param {Board} board */
  #extend(board) {
    const [old, before] = [this.boards.get(board.id), board.ply - board.moves.length];
    const earlier = old?.match === board.match && old.ply >= before ? old.moves.filter(({ ply }) => ply <= before) : [];
    this.boards.set(board.id, { ...board, moves: [...earlier, ...board.moves], heardAt: performance.now() });
  }
}
