// One seat: what is known of it, and the actions on their way to it. It outlasts the views.
//
// Actions go out one after the other, and each is sent until it is answered. It names the game and the half-move that
// the player saw, so the server refuses it if it arrives too late.

import { Refusal, get, send } from "./api.js";
import { refusalText } from "./refusals.js";
import { follow, LIVE_SILENCE_MS } from "./stream.js";

/** Has an event "change" whenever any seat has news. */
export const seatNews = new EventTarget();

/** @param {Game | null | undefined} game */
export const gameName = (game) => (game ? `${game.match}/${game.id}` : undefined);

export class SeatFeed {
  /** @type {Seat | undefined} */
  state;
  /** When the state's clocks were read. */
  heardAt = 0;
  /** Why the last action was refused. */
  problem = "";
  /** Whether an action has had to be sent again, and still has no answer. */
  resending = false;
  /** Whether the opponent has just declined a draw. */
  declined = false;
  /** @type {string[]} The actions that have no answer yet. */
  unanswered = [];
  #declinedAtPly = 0;
  #streamedVersion = 0;
  /** @type {{game?: string, ply: number}} Where the unanswered actions lead. */
  #afterActions = { ply: 0 };
  #lastAction = Promise.resolve(true);

  /** @param {string} token @param {string} path The address of the seat's view. */
  constructor(token, path) {
    this.holder = { token };
    this.path = path;
  }

  /** Whether a game is set or running. */
  get underWay() {
    return this.state?.phase === "waiting" || this.state?.phase === "playing";
  }

  /** Whether the player must move, or say that they are ready for an opponent who is. */
  get awaited() {
    if (this.state?.kind !== "human") return false;
    const { phase, game, color, ready, opponent_ready } = this.state;
    return phase === "playing" ? game?.turn === color : phase === "waiting" && !ready && opponent_ready;
  }

  /** How long its stream may be silent. */
  silenceMs = () => (this.state?.phase === "playing" ? LIVE_SILENCE_MS : undefined);

  /** @param {AbortSignal} signal */
  follow(signal) {
    follow("seat/events", this.holder, (_, state) => this.takeEvent(state), signal, undefined, this.silenceMs);
  }

  /** Any request counts as being present, and this one does not occupy one of the browser's six connections. */
  async poll() {
    this.#takeAnswer(await get("seat", this.holder, LIVE_SILENCE_MS));
  }

  /** An answer may have overtaken the stream. A version that falls is a restarted server's. @param {Seat} state */
  takeEvent(state) {
    const overtaken = this.#streamedVersion < state.version && state.version < (this.state?.version ?? 0);
    this.#streamedVersion = state.version;
    if (!overtaken) this.#take(state);
  }

  /**
   * Returns whether it was done. A refusal also drops the actions behind it.
   * @param {string} action @param {object} [body]
   */
  act(action, body) {
    const { game, allow_undo } = this.state ?? {};
    // The player may be ahead of the state, by moves that are on their way. The state may be ahead of those too, when
    // the stream has brought the opponent's reply before their answer came.
    const follows = this.unanswered.length > 0 && this.#afterActions.game === gameName(game);
    const ply = Math.max(game?.ply ?? 0, follows ? this.#afterActions.ply : 0);
    this.#afterActions = { game: gameName(game), ply: ply + Number(action === (allow_undo ? "done" : "move")) };
    const deliver = async (/** @type {boolean} */ earlierWereDone) => {
      const done = earlierWereDone && (await this.#deliver(action, { ...body, game: gameName(game), ply }));
      this.unanswered.shift();
      this.resending = false;
      this.#announce();
      return done;
    };
    this.#lastAction = (this.unanswered.length ? this.#lastAction : Promise.resolve(true)).then(deliver);
    this.unanswered.push(action);
    this.problem = "";
    this.#announce();
    return this.#lastAction;
  }

  /** @param {string} action @param {object} body */
  async #deliver(action, body) {
    const onResend = () => {
      this.resending = true;
      this.#announce();
    };
    try {
      this.#takeAnswer(await send(`seat/${action}`, body, this.holder, { onResend, withinMs: Infinity }));
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) reportError(error);
      // The new position would wipe the message, so it must come first.
      else if (error.code === "not-your-turn") await this.poll().catch(() => {});
      this.problem = refusalText(error);
      return false;
    }
  }

  /** @param {Seat} state */
  #takeAnswer(state) {
    if (state.version >= (this.state?.version ?? 0)) this.#take(state);
  }

  /** @param {Seat} state */
  #take(state) {
    const [old, ply] = [this.state, state.game?.ply ?? 0];
    const goesOn = gameName(old?.game) === gameName(state.game) && old?.phase === state.phase;
    const offers = (/** @type {Seat} */ seat) => seat.offer === seat.color || seat.offer_held;
    if (!goesOn || state.phase !== "playing" || offers(state) || ply > this.#declinedAtPly + 1) this.declined = false;
    if (goesOn && state.phase === "playing" && offers(old) && !offers(state) && !state.provisional) {
      [this.declined, this.#declinedAtPly] = [true, ply];
    }
    if (!goesOn || ply !== old.game?.ply) this.problem = "";
    [this.state, this.heardAt] = [state, performance.now()];
    this.#announce();
  }

  #announce() {
    seatNews.dispatchEvent(new CustomEvent("change", { detail: this }));
  }
}
