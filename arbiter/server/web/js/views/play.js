// A seat. The board offers the moves that the server lists, and shows the position that the server sends.

import { Refusal, messageOf, post } from "../api.js";
import { h, render, setTitle } from "../dom.js";
import { BoardPanel, squaresOf } from "../parts/board.js";
import { copyable } from "../parts/controls.js";
import { MoveList } from "../parts/moves.js";
import { askPromotion } from "../parts/promotion.js";
import { drawOffer, lobbyButtons, mainButtons, otherButtons, situation } from "../parts/seat-panel.js";
import { follow } from "../stream.js";
import { englishMove, words } from "../words.js";

/** @import { Key } from "../libraries.js" */
/** @import { LobbyFeed } from "../lobby-feed.js" */

/** A member's seat has the games of many matches. @param {Seat | null} seat */
const gameKey = (seat) => `${seat?.game?.match} ${seat?.game?.id} ${seat?.color}`;

/** @param {unknown} error */
function refusalText(error) {
  const general = error instanceof Refusal ? words.refusals[error.code] : undefined;
  const [, reason = ""] = words.illegalities.find(([pattern]) => pattern.test(messageOf(error))) ?? [];
  return general ? `${general} ${reason}`.trim() : messageOf(error);
}

/** @param {Session | null} session @param {AbortSignal} signal @param {LobbyFeed} [feed] A member has one. */
export function playView(session, signal, feed) {
  /** @type {Seat | null} */
  let seat = null;
  /** @type {HTMLElement | undefined} */
  let promotion;
  let shownPosition = "";
  let heardAt = 0;

  const board = new BoardPanel(signal, { onMove });
  const moves = new MoveList(draw, () => board.flip(), signal);
  const status = h("div", { class: "situation", role: "status" });
  const [invitation, offer] = [h("div", "field"), h("div", { class: "offer", role: "alert" })];
  const [chief, lesser] = [h("div", "actions chief"), h("div", "actions")];
  const problem = h("p", { class: "problem", role: "alert" });
  const plain = { autocomplete: "off", autocapitalize: "none", spellcheck: "false", maxlength: 12 };
  const typed = h("input", { placeholder: words.typeMove, "aria-label": words.typeMove, ...plain });
  const entry = h("form", { class: "joined", onsubmit: onTyped }, typed, h("button", {}, words.move));
  const side = h(
    "div",
    "side",
    status,
    invitation,
    offer,
    chief,
    moves.element,
    moves.controls,
    problem,
    entry,
    lesser,
  );
  const element = h("section", { class: "card table playing", hidden: true }, board.element, side);

  /** @param {string} action @param {object} [body] Returns whether it was done. */
  async function act(action, body) {
    problem.textContent = "";
    try {
      /** @type {Seat} */
      const state = await post(`seat/${action}`, body, "seat");
      if (!seat || state.version > seat.version) take(state);
      return true;
    } catch (error) {
      problem.textContent = refusalText(error);
      restore();
      return false;
    }
  }

  /** @param {string} move */
  const play = (move) => act("move", { move, ply: seat?.game?.ply });

  /** @param {Key} from @param {Key} to */
  function onMove(from, to) {
    const fitting = seat?.legal_moves.filter(({ uci }) => uci.startsWith(from + to)) ?? [];
    if (fitting.length < 2 || !seat?.color) play(fitting[0]?.uci ?? from + to);
    else promotion = askPromotion(board.frame, seat.color, (letter) => (letter ? play(from + to + letter) : restore()));
  }

  /** With nothing typed, Enter is "Done". @param {Event} event */
  async function onTyped(event) {
    event.preventDefault();
    const text = typed.value.trim();
    if (!text) return seat?.provisional && act("done");
    typed.value = "";
    if ((await play(englishMove(text))) || typed.value) return;
    typed.value = text;
    typed.select();
  }

  /** Put back a piece that was moved in vain. */
  function restore() {
    shownPosition = "";
    draw();
  }

  /** @param {Seat} state @param {number} [at] When its clocks were read. */
  function take(state, at = performance.now()) {
    if (feed && !state.game) return location.replace("#/lobby");
    const isNewGame = gameKey(state) !== gameKey(seat);
    if (isNewGame) board.orient(state.color ?? "white");
    if (isNewGame || state.game?.ply !== seat?.game?.ply || state.provisional) {
      moves.keepUp();
      problem.textContent = "";
    }
    seat = state;
    heardAt = at;
    draw();
  }

  /** @param {Seat} state @param {Game} game */
  function drawBoard({ provisional, legal_moves, color, kind }, game) {
    moves.show(game);
    board.setClocks(game.clocks, heardAt);
    const last = (moves.atEnd && provisional) || game.moves[moves.ply - 1];
    const fen = last?.fen ?? game.start_fen;
    const choices = moves.atEnd && kind === "human" ? legal_moves : [];
    const position = `${gameKey(seat)} ${fen} ${choices.length}`;
    if (position === shownPosition) return; // News of another kind must not knock a piece out of the hand.
    shownPosition = position;
    promotion?.remove();
    board.show(game, fen, last);
    /** @type {Map<Key, Key[]>} */
    const dests = new Map();
    for (const [from, to] of choices.map(({ uci }) => squaresOf(uci)))
      dests.set(from, [...(dests.get(from) ?? []), to]);
    board.ground.set({ movable: { color: choices.length && color ? color : undefined, dests } });
    if (!choices.length) board.ground.cancelMove();
  }

  function draw() {
    if (!seat) return;
    element.hidden = false;
    if (seat.game) drawBoard(seat, seat.game);
    const [headline, ...notes] = situation(seat, Boolean(feed));
    setTitle(headline || "");
    render(
      status,
      h("h1", {}, headline),
      notes.map((note) => note && h("p", "muted", note)),
    );
    status.classList.toggle("yours", seat.phase === "playing" && seat.game?.turn === seat.color);
    render(offer, drawOffer(seat, act));
    render(chief, mainButtons(seat, act));
    const mayStartGames = session !== null && session.role !== "spectator";
    render(lesser, feed && seat.game?.outcome ? lobbyButtons(seat, feed) : otherButtons(seat, act, mayStartGames));
    entry.hidden = seat.phase !== "playing" || seat.kind !== "human";
    const link = sessionStorage.getItem(`invitation ${sessionStorage.getItem("seat")}`);
    if (link && !invitation.firstChild) invitation.append(h("span", {}, words.invite), copyable(link, words.invite));
    invitation.hidden = !link || seat.phase !== "waiting" || seat.opponent_ready;
  }

  feed?.on("seat", (state) => take(state, feed.seatHeardAt), signal);
  feed?.on("lobby", draw, signal);
  if (!feed) follow("seat/events", "seat", (name, state) => name === "seat" && take(state), signal);
  return element;
}
