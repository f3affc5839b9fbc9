// The box in which a move is typed.

import { h } from "../dom.js";
import { englishMove, words } from "../words.js";

const STEP_KEYS = ["ArrowLeft", "ArrowRight", "Home", "End"];

/**
 * Put a typed move into English letters of the right case. The server judges it.
 * @param {string} typed @param {Choice[]} legal
 */
export function readMove(typed, legal) {
  const text = typed.replace(/[\s+#!?]/g, "");
  const piece = (/** @type {string} */ letter) => englishMove(letter.toUpperCase());
  if (/^[o0-]+$/i.test(text)) return text.toUpperCase();
  const [, dropped, square] = /^([A-Z]?)@([A-H][1-8])$/.exec(text.toUpperCase()) ?? [];
  if (square) return `${!dropped || dropped === words.pawnLetter ? "P" : piece(dropped)}@${square.toLowerCase()}`;
  const lower = text.toLowerCase().replace(/([18])=?([a-z])$/, (_, rank, letter) => `${rank}=${piece(letter)}`);
  if (/^[a-h][1-8]([-x]?[a-h][1-8])?(=.)?$/.test(lower)) return lower;
  const asPiece = piece(lower.slice(0, 1)) + lower.slice(1);
  if (!/^[KQRBN]/.test(asPiece)) return lower;
  // "b", and "d" in German, is both a file and a piece. A small letter means the pawn, if a pawn can make the move.
  const bare = (/** @type {string} */ san) => san.replace(/[x+#]|=./g, "");
  const isPawns = legal.some(({ san }) => bare(san) === bare(lower));
  const isPieces = legal.some(({ san }) => bare(san) === bare(asPiece));
  return isPawns && !(isPieces && /^[A-Z]/.test(text)) ? lower : asPiece;
}

/**
 * @param {(text: string) => Promise<boolean>} onEnter Returns whether the move was made.
 * @param {AbortSignal} signal
 */
export function moveBox(onEnter, signal) {
  const plain = { autocomplete: "off", autocapitalize: "none", spellcheck: "false", maxlength: 12 };
  const input = h("input", { placeholder: words.typeMove, "aria-label": words.typeMove, ...plain });
  const element = h("form", { class: "joined", hidden: true, onsubmit }, input, h("button", {}, words.move));

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    const text = input.value.trim();
    input.value = "";
    if ((await onEnter(text)) || input.value) return;
    input.value = text;
    input.select();
  }

  /**
   * Letters go to the box wherever the focus is, and an empty box leaves the arrows to the list.
   * @param {KeyboardEvent} event
   */
  function onKey(event) {
    const { key, target } = event;
    if (element.hidden || event.altKey || event.ctrlKey || event.metaKey || !(target instanceof Element)) return;
    if (target === input && !input.value && STEP_KEYS.includes(key))
      dispatchEvent(new KeyboardEvent("keydown", { key }));
    if (!/^[a-z0-9@]$/i.test(key) || target.closest("input, dialog, [role=dialog]")) return;
    event.stopPropagation();
    input.focus({ preventScroll: true });
  }

  /** On a touch screen, the focus would bring up a keyboard over the board. */
  function focus() {
    const isTaken = document.querySelector("dialog, [role=dialog]");
    if (!isTaken && !matchMedia("(pointer: coarse)").matches) input.focus({ preventScroll: true });
  }

  addEventListener("keydown", onKey, { signal, capture: true });
  return { element, focus };
}
