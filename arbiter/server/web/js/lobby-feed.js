// A member's or a guest's one connection. It outlasts the views, since whoever hangs up leaves the lobby.

import { complain, send } from "./api.js";
import { refusalText } from "./refusals.js";
import { SeatFeed } from "./seat-feed.js";
import { follow } from "./stream.js";
import { words } from "./words.js";

export class LobbyFeed {
  /** @type {Lobby | undefined} */
  latest;
  #news = new EventTarget();
  #connection = new AbortController();

  /** @param {string} token */
  constructor(token) {
    this.seat = new SeatFeed(token, "/lobby/game");
    const { holder, silenceMs } = this.seat;
    follow("lobby/events", holder, this.#take.bind(this), this.#connection.signal, undefined, silenceMs);
  }

  close() {
    this.#connection.abort();
  }

  /**
   * The listener is given what is known already, and then each change.
   * @param {(lobby: Lobby) => void} listener @param {AbortSignal} signal
   */
  on(listener, signal) {
    const tell = () => this.latest && !signal.aborted && listener(this.latest);
    this.#news.addEventListener("change", tell, { signal });
    queueMicrotask(tell); // By then the caller's view is in the document.
  }

  /** What comes of a request arrives by the stream. @param {string} path @param {object} [body] */
  ask(path, body = {}) {
    return send(`lobby/${path}`, body, this.seat.holder).catch((error) => complain(refusalText(error)));
  }

  /** @param {string} name @param {any} data */
  #take(name, data) {
    if (name === "seat") this.seat.takeEvent(data);
    if (name === "proposal-removed") this.#explain(data);
    if (name !== "lobby") return;
    this.latest = data;
    this.#news.dispatchEvent(new Event("change"));
  }

  /** @param {{proposal: Proposal, why: string}} removal */
  #explain({ proposal: { by, to }, why }) {
    if (to && why === "declined" && by === this.latest?.you.name) complain(words.declinedBy(to));
  }
}
