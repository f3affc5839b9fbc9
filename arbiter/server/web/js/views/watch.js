// A game that a member watches from the lobby.

import { h, render, setTitle } from "../dom.js";
import { BoardPanel } from "../parts/board.js";
import { MoveList } from "../parts/moves.js";
import { follow } from "../stream.js";
import { outcomeText, resultText, variantText, words } from "../words.js";

/** @param {number} number @param {AbortSignal} signal */
export function watchView(number, signal) {
  /** @type {Game | undefined} */
  let game;
  let heardAt = 0;
  const board = new BoardPanel(signal);
  const moves = new MoveList(draw, () => board.flip(), signal);
  const status = h("div", { class: "situation", role: "status" });
  const side = h("div", "side", status, moves.element, moves.controls);
  const element = h("section", { class: "card table playing", hidden: true }, board.element, side);
  const gone = h("p", { class: "empty", hidden: true }, words.gameGone);
  const watching = new AbortController();
  signal.addEventListener("abort", () => watching.abort());

  function draw() {
    if (!game) return;
    const { outcome, white, black } = game;
    element.hidden = !gone.hidden;
    setTitle(words.versus(white, black));
    moves.show(game);
    const last = game.moves[moves.ply - 1];
    board.show(game, last?.fen ?? game.start_fen, last);
    board.setClocks(game.clocks, heardAt);
    const headline = outcome ? resultText(outcome.result) : words.versus(white, black);
    const facts = [variantText(game.variant), outcome ? outcomeText(outcome) : words.live];
    render(status, h("h1", {}, headline), h("p", "muted", facts.filter(Boolean).join(" · ")));
  }

  function giveUp() {
    watching.abort();
    [element.hidden, gone.hidden] = [true, false];
  }

  /** @param {string} _name @param {Game} state */
  function take(_name, state) {
    // After a lost connection, the number may have passed to another game.
    if (game && (game.id !== state.id || game.match !== state.match)) return giveUp();
    [game, heardAt] = [state, performance.now()];
    if (game.outcome) watching.abort();
    draw();
  }

  follow(`lobby/games/${number}/events`, "member", take, watching.signal).then(() => game?.outcome || giveUp());
  return h("div", {}, element, gone);
}
