// Dropping a piece from the pocket: by dragging it, or by choosing it and then a square. Out of turn it is a premove.

import { DROP_LETTERS } from "./pocket.js";

/** @import { Key } from "../libraries.js" */
/** @import { DropRole } from "./pocket.js" */

export class Drops {
  /** @type {DropRole | undefined} */
  #chosen;
  /** @type {Choice[]} */
  #legal = [];
  #panel;
  #play;

  /** @param {import("./board.js").BoardPanel} panel @param {(uci: string) => void} play */
  constructor(panel, play) {
    this.#panel = panel;
    this.#play = play;
    for (const color of /** @type {const} */ (["white", "black"]))
      panel.pocket(color).onGrab = (role, event) => this.#grab(color, role, event);
    for (const type of /** @type {const} */ (["mousedown", "touchstart"]))
      panel.frame.addEventListener(type, (event) => this.#onBoard(event), { capture: true, passive: false });
    panel.ground.set({
      predroppable: { enabled: true, events: { set: () => this.#choose(undefined) } },
      movable: { events: { afterNewPiece: (role, key) => this.#drop(/** @type {DropRole} */ (role), key) } },
    });
  }

  /** Call it for each new position, once the board has it. @param {Choice[]} legal */
  offer(legal) {
    const { ground } = this.#panel;
    const { movable, turnColor } = ground.state;
    this.#legal = legal;
    if (!movable.color) return this.cancel();
    this.#choose(movable.color === turnColor ? this.#chosen : undefined);
    if (movable.color === turnColor)
      ground.playPredrop(({ role, key }) => this.#squares(/** @type {DropRole} */ (role)).includes(key));
  }

  cancel() {
    this.#choose(undefined);
    this.#panel.ground.cancelPredrop();
  }

  /** @param {DropRole} role */
  #squares(role) {
    const drops = this.#legal.filter(({ uci }) => uci.startsWith(`${DROP_LETTERS[role]}@`));
    return drops.map(({ uci }) => /** @type {Key} */ (uci.slice(2)));
  }

  /** @param {DropRole | undefined} role */
  #choose(role) {
    if (!role && !this.#chosen) return;
    const { ground, own } = this.#panel;
    this.#chosen = role;
    if (own) this.#panel.pocket(own).mark(role);
    ground.set({ highlight: { custom: new Map((role ? this.#squares(role) : []).map((key) => [key, "move-dest"])) } });
  }

  /** @param {Color} color @param {DropRole} role @param {MouseEvent | TouchEvent} event */
  #grab(color, role, event) {
    const { ground } = this.#panel;
    if (color !== ground.state.movable.color) return;
    event.preventDefault();
    ground.cancelMove();
    ground.state.dom.bounds.clear();
    this.#choose(role === this.#chosen ? undefined : role);
    ground.dragNewPiece({ role, color }, /** @type {Parameters<typeof ground.dragNewPiece>[1]} */ (event));
  }

  /** @param {MouseEvent | TouchEvent} event */
  #onBoard(event) {
    const [role, { ground }] = [this.#chosen, this.#panel];
    if (!role) return;
    const { clientX, clientY } = "touches" in event ? event.touches[0] : event;
    const key = ground.getKeyAtDomPos([clientX, clientY]);
    this.#choose(undefined);
    if (!key || ground.state.pieces.has(key) || ("button" in event && event.button !== 0)) return;
    event.preventDefault();
    event.stopPropagation();
    if (ground.state.turnColor === ground.state.movable.color) return this.#drop(role, key);
    if (role === "pawn" && /[18]/.test(key)) return;
    ground.state.predroppable.current = { role, key };
    ground.state.dom.redraw();
  }

  /** The server judges it, and says why if it is illegal. @param {DropRole} role @param {Key} key */
  #drop(role, key) {
    this.#choose(undefined);
    this.#play(`${DROP_LETTERS[role]}@${key}`);
  }
}
