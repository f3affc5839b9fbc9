// A board between two players' names and clocks. It knows no rules: it shows what it is given.

import { h } from "../dom.js";
import { Chessground } from "../libraries.js";
import { lostAt } from "../stream.js";
import { clockText, words } from "../words.js";
import { Pocket, checksText } from "./pocket.js";

/** @import { Key } from "../libraries.js" */

const COLORS = /** @type {const} */ (["white", "black"]);
const TICK_MS = 100;
const LOW_TIME_MS = 10_000;
/** The last move of these endings is written with `#`, though it need not give check. */
const ENDINGS_WITHOUT_CHECK = ["king-in-center", "race", "all-pieces-lost", "stalemate", "horde-captured"];

/** @param {Color} color */
const other = (color) => (color === "white" ? "black" : "white");
/** @param {string} fen @returns {Color} */
export const turnIn = (fen) => (fen.includes(" w ") ? "white" : "black");
/** A drop has only one. @param {string} uci */
export const squaresOf = (uci) => /** @type {Key[]} */ (uci.match(/[a-h][1-8]/g) ?? []);

/** @param {Color} color */
function playerBar(color) {
  const [name, clock] = [h("span", "name"), h("span", { class: "clock", role: "timer" })];
  const disc = h("span", { class: `disc ${color}`, role: "img", "aria-label": words[color] });
  const [pocket, checks] = [new Pocket(color), h("span", "checks")];
  const element = h("div", `player ${color}`, disc, name, pocket.element, checks, clock);
  return { name, clock, pocket, checks, element };
}

export class BoardPanel {
  #bars = { white: playerBar("white"), black: playerBar("black") };
  #surface = h("div", { class: "cg-wrap", role: "img" });
  frame = h("div", "frame", this.#surface);
  element = h("div", "board", this.#bars.black.element, this.frame, this.#bars.white.element);
  /** @type {Clocks} */
  #clocks = { white_ms: null, black_ms: null, running: null };
  #clocksSetAt = 0;
  #untimed = false;
  /** @type {Color | null} The side of the one who looks, whose clock warns of low time. */
  own = null;

  /**
   * @param {AbortSignal} signal
   * @param {{small?: boolean, onMove?: (from: Key, to: Key, how: {premove: boolean}) => void}} [how]
   */
  constructor(signal, { small = false, onMove } = {}) {
    this.ground = Chessground(this.#surface, {
      viewOnly: !onMove,
      coordinates: !small,
      animation: { enabled: !small && !matchMedia("(prefers-reduced-motion)").matches, duration: 130 },
      drawable: { enabled: false, visible: false },
      premovable: { enabled: Boolean(onMove) },
      movable: { free: false, color: undefined, events: { after: onMove } },
    });
    // Chessground remembers where it is, and does not notice when a notice above it pushes it down.
    this.frame.addEventListener("pointerdown", () => this.ground.state.dom.bounds.clear(), true);
    const ticker = setInterval(() => this.#clocks.running && this.#tick(), TICK_MS);
    signal.addEventListener("abort", () => {
      clearInterval(ticker);
      this.ground.destroy();
    });
  }

  /** @param {Color} bottom */
  orient(bottom) {
    if (bottom !== this.ground.state.orientation) this.ground.toggleOrientation();
    this.element.classList.toggle("flipped", bottom === "black");
  }

  /** @param {Color} color */
  pocket(color) {
    return this.#bars[color].pocket;
  }

  flip() {
    this.orient(other(this.ground.state.orientation));
  }

  /** @param {Record<Color, string> & Partial<Game>} game @param {string} fen @param {Choice} [lastMove] */
  show(game, fen, lastMove) {
    for (const color of COLORS) {
      const { name, pocket, checks } = this.#bars[color];
      name.textContent = game[color];
      pocket.show(fen);
      checks.textContent = checksText(fen, color);
    }
    // Against a person with no clock, the server gives an engine a second a move. That is no clock either.
    this.#untimed =
      Object.values(game.controls ?? {})
        .sort()
        .join() === "1/move,no limit";
    this.#tick();
    this.#surface.setAttribute("aria-label", words.board(fen));
    const checkSign = ENDINGS_WITHOUT_CHECK.includes(game.outcome?.ending ?? "") ? /\+$/ : /[+#]$/;
    const check = checkSign.test(lastMove?.san ?? "");
    this.ground.set({ fen, turnColor: turnIn(fen), check, lastMove: lastMove && squaresOf(lastMove.uci) });
  }

  /** @param {Clocks} clocks @param {number} [setAt] When they stood so, by `performance.now()`. */
  setClocks(clocks, setAt = performance.now()) {
    this.#clocks = clocks;
    this.#clocksSetAt = setAt;
    this.#tick();
  }

  /** Nobody knows how the clocks stand while the connection is lost, so they stop and turn grey. */
  #tick() {
    const { running, delay_ms = 0, hourglass } = this.#clocks;
    const lost = lostAt();
    const passed = Math.max(0, (lost ?? performance.now()) - this.#clocksSetAt);
    const used = running ? Math.min(this.#clocks[`${running}_ms`] ?? 0, Math.max(0, passed - delay_ms)) : 0;
    for (const color of COLORS) {
      const [{ clock }, set, runs] = [this.#bars[color], this.#clocks[`${color}_ms`], running === color];
      const delay = runs ? Math.max(0, delay_ms - passed) : 0;
      const charged = runs ? used : hourglass ? -used : 0;
      const left = set === null || this.#untimed ? null : Math.max(0, set - charged);
      const text = left === null ? "" : clockText(left);
      if (clock.textContent !== text) clock.textContent = text;
      if (delay) clock.dataset.delay = String(Math.ceil(delay / 1000));
      else delete clock.dataset.delay;
      clock.classList.toggle("running", runs && lost === undefined);
      clock.classList.toggle("unknown", running !== null && lost !== undefined);
      clock.classList.toggle("low", color === this.own && left !== null && left < LOW_TIME_MS && !delay);
    }
  }
}
