// The list of moves, and stepping through it by buttons and keys.

import { button, h, icon, render } from "../dom.js";
import { localMove, words } from "../words.js";
import { turnIn } from "./board.js";

/** @type {Record<string, keyof typeof words.steps | undefined>} */
const KEYS = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last", f: "flip" };

/** Half-moves since the start of a whole game. @param {string} fen */
const halfMoves = (fen) => 2 * (Number(/ \d+ (\d+)$/.exec(fen)?.[1] ?? 1) - 1) + (turnIn(fen) === "black" ? 1 : 0);

/** @param {string} fen Where the line begins. @param {string[]} sans */
export function numberedLine(fen, sans) {
  const numbered = sans.map((san, index) => {
    const count = halfMoves(fen) + index;
    const label = count % 2 === 0 ? `${count / 2 + 1}.` : index ? "" : `${(count + 1) / 2}…`;
    return label + localMove(san);
  });
  return numbered.join(" ");
}

export class MoveList {
  element = h("div", { class: "moves", role: "group", "aria-label": words.moves });
  /** @type {number | null} Null keeps up with the game. */
  #chosen = null;
  #length = 0;
  #onStep;

  /** @param {() => void} onStep @param {() => void} onFlip @param {AbortSignal} signal */
  constructor(onStep, onFlip, signal) {
    this.#onStep = onStep;
    new ResizeObserver(() => this.#reveal()).observe(this.element);
    const steps = {
      first: () => this.go(0),
      back: () => this.go(this.ply - 1),
      forward: () => this.go(this.ply + 1),
      last: () => this.go(this.#length),
      flip: onFlip,
    };
    const names = /** @type {(keyof typeof steps)[]} */ (Object.keys(steps));
    const buttons = names.map((name) =>
      button(icon(name), steps[name], { class: "quiet", title: words.steps[name], "aria-label": words.steps[name] }),
    );
    this.controls = h("div", "steps", buttons);
    /** @param {KeyboardEvent} event */
    const onKey = (event) => {
      const step = KEYS[event.key];
      const isTaken = event.target instanceof Element && event.target.closest("input, select, textarea, dialog, pre");
      if (!step || isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      steps[step]();
    };
    addEventListener("keydown", onKey, { signal });
  }

  get ply() {
    return Math.min(this.#chosen ?? Infinity, this.#length);
  }

  get atEnd() {
    return this.ply === this.#length;
  }

  /** @param {number} ply */
  go(ply) {
    this.#chosen = ply >= this.#length ? null : Math.max(0, ply);
    this.#onStep();
  }

  keepUp() {
    this.#chosen = null;
  }

  /** @param {Game} game */
  show(game) {
    this.#length = game.moves.length;
    const before = halfMoves(game.start_fen);
    const cells = game.moves.flatMap((move, index) => {
      const count = before + index;
      const attributes = { tabindex: -1, "aria-current": index + 1 === this.ply && "step" };
      return [
        (count % 2 === 0 || index === 0) && h("span", "count", Math.floor(count / 2) + 1),
        count % 2 === 1 && index === 0 && h("span", "gap", "…"),
        button(localMove(move.san), () => this.go(index + 1), attributes),
      ];
    });
    render(this.element, cells.length ? cells : h("p", "muted", words.noMoves));
    this.#reveal();
  }

  #reveal() {
    const current = this.element.querySelector("[aria-current]");
    this.element.scrollTop = current instanceof HTMLElement ? current.offsetTop - this.element.clientHeight / 2 : 0;
  }
}
