import { button, h } from "../dom.js";
import { words } from "../words.js";

const PIECES = /** @type {const} */ ([
  ["q", "queen"],
  ["r", "rook"],
  ["b", "bishop"],
  ["n", "knight"],
  ["k", "king"],
]);

/**
 * Ask, over the board, which piece a pawn becomes. Escape, or a click beside the pieces, picks none.
 * @param {HTMLElement} frame @param {Color} color
 * @param {(letter: string) => boolean} isLegal @param {(letter: string | null) => void} onPick
 * @returns {HTMLElement} Remove it to withdraw the question.
 */
export function askPromotion(frame, color, isLegal, onPick) {
  /** @param {string | null} letter */
  const pick = (letter) => {
    cover.remove();
    onPick(letter);
  };
  const buttons = PIECES.filter(([letter]) => isLegal(letter)).map(([letter, piece]) => {
    const picture = document.createElement("piece");
    picture.className = `${piece} ${color}`;
    return button(picture, () => pick(letter), { "aria-label": words.pieces[piece], title: words.pieces[piece] });
  });
  const cover = h("div", { class: "promotion cg-wrap", role: "dialog", "aria-label": words.promoteTo }, buttons);
  // Not `click`: the tap that made the move ends on this cover.
  cover.addEventListener("pointerdown", ({ target }) => target === cover && pick(null));
  cover.addEventListener("keydown", ({ key }) => key === "Escape" && pick(null));
  frame.append(cover);
  buttons[0].focus({ preventScroll: true });
  return cover;
}
