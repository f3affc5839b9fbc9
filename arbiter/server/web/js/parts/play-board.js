// The board of a seat. It offers the moves that the server lists, and shows the position that the server sends.

import { gameName } from "../seat-feed.js";
import { BoardPanel, squaresOf } from "./board.js";
import { Drops } from "./drops.js";
import { askPromotion } from "./promotion.js";

/** @import { Key } from "../libraries.js" */

/**
 * Chessground offers castling as a premove wherever king and rook stand, but some variants have none.
 * @param {string} fen
 * @returns {(premove: {role: string, color: Color, orig: {pos: number[]}, dest: {pos: number[]}}) => boolean}
 */
function castlingNeedsRights(fen) {
  const rights = fen.split(" ")[2] ?? "";
  return ({ role, color, orig, dest }) =>
    role !== "king" || Math.abs(orig.pos[0] - dest.pos[0]) < 2 || (color === "white" ? /[A-Z]/ : /[a-z]/).test(rights);
}

export class PlayBoard {
  /** @type {Seat | undefined} */
  #seat;
  /** @type {HTMLElement | undefined} */
  #promotion;
  #shownPosition = "";
  #redraw = () => {};
  #play;
  #drops;

  /** @param {(uci: string) => Promise<boolean>} play Returns whether the move was made. @param {AbortSignal} signal */
  constructor(play, signal) {
    this.#play = play;
    this.panel = new BoardPanel(signal, { onMove: (from, to, { premove }) => this.#onMove(from, to, premove) });
    this.#drops = new Drops(this.panel, (uci) => this.#send(uci));
    addEventListener("keydown", ({ key }) => void (key === "Escape" && this.#cancelPremove()), { signal });
  }

  /** @param {Seat} seat @param {Game} game @param {number} ply The one to show. @param {number} heardAt */
  show(seat, game, ply, heardAt) {
    const { provisional, color, kind, phase } = seat;
    const { ground } = this.panel;
    if (gameName(game) !== gameName(this.#seat?.game)) this.panel.orient(color ?? "white");
    this.#seat = seat;
    this.#redraw = () => this.show(seat, game, ply, heardAt);
    this.panel.own = color;
    this.panel.setClocks(game.clocks, heardAt);
    const atEnd = ply === game.moves.length;
    const last = (atEnd && provisional) || game.moves[ply - 1];
    const fen = last?.fen ?? game.start_fen;
    const mayMove = atEnd && kind === "human" && phase === "playing" && !provisional;
    const position = `${gameName(game)} ${fen} ${mayMove}`;
    if (position === this.#shownPosition) return; // News of another kind must not knock a piece out of the hand.
    this.#shownPosition = position;
    this.#promotion?.remove();
    this.panel.show(game, fen, last);
    /** @type {Map<Key, Key[]>} */
    const dests = new Map();
    for (const [from, to] of seat.legal_moves.map(({ uci }) => squaresOf(uci)))
      if (to) dests.set(from, [...(dests.get(from) ?? []), to]);
    ground.set({ movable: { color: (mayMove && color) || undefined, dests } });
    ground.set({ premovable: { additionalPremoveRequirements: castlingNeedsRights(fen) } });
    if (!mayMove) ground.cancelMove();
    else if (game.turn === color) ground.playPremove();
    this.#drops.offer(seat.legal_moves);
  }

  /** @param {Key} from @param {Key} to @param {boolean} isPremove One that promotes takes a queen. */
  #onMove(from, to, isPremove) {
    const { legal_moves = [], color } = this.#seat ?? {};
    const isLegal = (/** @type {string} */ letter) => legal_moves.some(({ uci }) => uci === from + to + letter);
    const promotes = isLegal("q");
    const finish = (/** @type {string | null} */ letter) =>
      letter === null ? this.#putBack() : this.#send(from + to + letter);
    if (promotes && color && !isPremove) this.#promotion = askPromotion(this.panel.frame, color, isLegal, finish);
    else finish(promotes ? "q" : "");
  }

  /** @param {string} uci */
  async #send(uci) {
    if (!(await this.#play(uci))) this.#putBack();
  }

  #cancelPremove() {
    this.panel.ground.cancelPremove();
    this.#drops.cancel();
  }

  #putBack() {
    this.#shownPosition = "";
    this.#cancelPremove();
    this.#redraw();
  }
}
