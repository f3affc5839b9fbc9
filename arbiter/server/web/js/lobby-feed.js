// A member's or a guest's one connection. It outlasts the views, since whoever hangs up leaves the lobby.

import { complain, messageOf, post } from "./api.js";
import { follow } from "./stream.js";
import { words } from "./words.js";

/** @typedef {{lobby: Lobby, seat: Seat}} State */

/** Say in the page's language why the lobby refused. @param {unknown} error */
export function lobbyRefusal(error) {
  const message = messageOf(error);
  const [pattern, text = ""] = words.lobbyRefusals.find(([pattern]) => pattern.test(message)) ?? [];
  return pattern ? message.replace(pattern, text) : message;
}

export class LobbyFeed {
  /** @type {Partial<State>} */
  latest = {};
  /** When the latest seat's clocks were read. */
  seatHeardAt = 0;
  #news = new EventTarget();
  #connection = new AbortController();
  #shownGame = "";

  constructor() {
    follow("lobby/events", "seat", (name, data) => this.#take(name, data), this.#connection.signal);
  }

  close() {
    this.#connection.abort();
  }

  /**
   * The listener is given what is known already, and then each change.
   * @template {keyof State} Name
   * @param {Name} name @param {(data: State[Name]) => void} listener @param {AbortSignal} signal
   */
  on(name, listener, signal) {
    const tell = () => {
      const data = /** @type {State[Name] | undefined} */ (this.latest[name]);
      if (data && !signal.aborted) listener(data);
    };
    this.#news.addEventListener(name, tell, { signal });
    queueMicrotask(tell); // By then the caller's view is in the document.
  }

  /** What comes of a request arrives by the stream. @param {string} path @param {object} [body] */
  ask(path, body) {
    return post(`lobby/${path}`, body, "seat").catch((error) => complain(lobbyRefusal(error)));
  }

  /** @param {string} name @param {any} data */
  #take(name, data) {
    if (name === "proposal-removed") return this.#explain(data);
    if (name === "seat") {
      this.seatHeardAt = performance.now();
      this.#showNewGame(data);
    }
    this.latest = { ...this.latest, [name]: data };
    this.#news.dispatchEvent(new Event(name));
  }

  /** Each game opens once, so that the player can still look at the lobby. @param {Seat} seat */
  #showNewGame({ game, phase }) {
    const key = game && !game.outcome && phase !== "idle" ? `${game.match} ${game.id} ${phase}` : "";
    if (key && key !== this.#shownGame) location.hash = "#/play";
    this.#shownGame = key;
  }

  /** @param {{proposal: Proposal, why: string}} removal */
  #explain({ proposal: { by, to }, why }) {
    if (to && why === "declined" && by === this.latest.lobby?.you.name) complain(words.declinedBy(to));
  }
}
