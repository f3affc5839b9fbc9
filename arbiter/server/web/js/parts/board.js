// A board between two players' names and clocks. It knows no rules: it shows what it is given.

import { h } from "../dom.js";
import { Chessground } from "../libraries.js";
import { clockText, words } from "../words.js";

/** @import { Key } from "../libraries.js" */

const TICK_MS = 100;
const LOW_TIME_MS = 10_000;

/** @param {Color} color */
const other = (color) => (color === "white" ? "black" : "white");
/** @param {string} fen @returns {Color} */
export const turnIn = (fen) => (fen.includes(" w ") ? "white" : "black");
/** @param {string} uci */
export const squaresOf = (uci) => /** @type {Key[]} */ ([uci.slice(0, 2), uci.slice(2, 4)]);

/** @param {Color} color */
function playerBar(color) {
  const [name, clock] = [h("span", "name"), h("span", { class: "clock", role: "timer" })];
  const disc = h("span", { class: `disc ${color}`, role: "img", "aria-label": words[color] });
  return { name, clock, element: h("div", `player ${color}`, disc, name, clock) };
}

export class BoardPanel {
  #bars = { white: playerBar("white"), black: playerBar("black") };
  #surface = h("div", { class: "cg-wrap", role: "img" });
  frame = h("div", "frame", this.#surface);
  element = h("div", "board", this.#bars.black.element, this.frame, this.#bars.white.element);
  /** @type {Clocks} */
  #clocks = { white_ms: null, black_ms: null, running: null };
  #clocksSetAt = 0;

  /** @param {AbortSignal} signal @param {{small?: boolean, onMove?: (from: Key, to: Key) => void}} [how] */
  constructor(signal, { small = false, onMove } = {}) {
    this.ground = Chessground(this.#surface, {
      viewOnly: !onMove,
      coordinates: !small,
      animation: { enabled: !small && !matchMedia("(prefers-reduced-motion)").matches, duration: 130 },
      drawable: { enabled: false, visible: false },
      premovable: { enabled: false },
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

  flip() {
    this.orient(other(this.ground.state.orientation));
  }

  /** @param {Record<Color, string>} names @param {string} fen @param {Choice} [lastMove] */
  show(names, fen, lastMove) {
    for (const color of /** @type {const} */ (["white", "black"])) this.#bars[color].name.textContent = names[color];
    this.#surface.setAttribute("aria-label", words.board(fen));
    const check = /[+#]$/.test(lastMove?.san ?? "");
    this.ground.set({ fen, turnColor: turnIn(fen), check, lastMove: lastMove && squaresOf(lastMove.uci) });
  }

  /** @param {Clocks} clocks @param {number} [setAt] When they stood so, by `performance.now()`. */
  setClocks(clocks, setAt = performance.now()) {
    this.#clocks = clocks;
    this.#clocksSetAt = setAt;
    this.#tick();
  }

  #tick() {
    for (const color of /** @type {const} */ (["white", "black"])) {
      const [{ clock }, set, running] = [
        this.#bars[color],
        this.#clocks[`${color}_ms`],
        this.#clocks.running === color,
      ];
      const left = set === null ? null : Math.max(0, set - (running ? performance.now() - this.#clocksSetAt : 0));
      const text = left === null ? "" : clockText(left);
      if (clock.textContent !== text) clock.textContent = text;
      clock.classList.toggle("running", running);
      clock.classList.toggle("low", left !== null && left < LOW_TIME_MS);
    }
  }
}
