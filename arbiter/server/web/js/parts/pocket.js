// What a variant's FEN holds beside the board: the pockets of crazyhouse, and the checks of three-check.

import { h } from "../dom.js";
import { words } from "../words.js";

export const DROP_LETTERS = /** @type {const} */ ({ pawn: "P", knight: "N", bishop: "B", rook: "R", queen: "Q" });
const CHECKS_TO_WIN = 3;

/** @typedef {keyof typeof DROP_LETTERS} DropRole */

/** @param {string} fen It counts the checks that remain. @param {Color} color */
export function checksText(fen, color) {
  const left = / (\d)\+(\d) /.exec(fen)?.[color === "white" ? 1 : 2];
  return left ? words.checksGiven(`${CHECKS_TO_WIN - Number(left)}/${CHECKS_TO_WIN}`) : "";
}

export class Pocket {
  element = h("div", "pocket");
  /** @type {Map<DropRole, HTMLElement>} They are never replaced, as a touch ends when its element is removed. */
  #slots = new Map();
  #color;
  /** @type {(role: DropRole, event: MouseEvent | TouchEvent) => void} */
  onGrab = () => {};

  /** @param {Color} color */
  constructor(color) {
    this.#color = color;
  }

  /** @param {string} fen */
  show(fen) {
    const held = /\[(\w*)\]/.exec(fen)?.[1];
    this.element.hidden = held === undefined;
    if (held === undefined) return;
    for (const role of /** @type {DropRole[]} */ (Object.keys(DROP_LETTERS))) {
      const letter = this.#color === "white" ? DROP_LETTERS[role] : DROP_LETTERS[role].toLowerCase();
      const [slot, count] = [this.#slots.get(role) ?? this.#addSlot(role), held.split(letter).length - 1];
      slot.dataset.count = String(count);
      slot.title = slot.ariaLabel = words.inPocket(words.pieces[role], String(count));
    }
  }

  /** @param {DropRole | undefined} chosen */
  mark(chosen) {
    for (const [role, slot] of this.#slots) slot.classList.toggle("chosen", role === chosen);
  }

  /** @param {DropRole} role */
  #addSlot(role) {
    const picture = document.createElement("piece");
    picture.className = `${role} ${this.#color}`;
    const slot = h("span", { class: "cg-wrap", role: "img" }, picture);
    const grab = (/** @type {MouseEvent | TouchEvent} */ event) => slot.dataset.count !== "0" && this.onGrab(role, event);
    slot.addEventListener("mousedown", (event) => event.button === 0 && grab(event));
    slot.addEventListener("touchstart", grab, { passive: false });
    this.#slots.set(role, slot);
    this.element.append(slot);
    return slot;
  }
}
