// A seat's game: the board, what the player is told, and the buttons.

import { soundSwitch } from "../attention.js";
import { h, render, setTitle } from "../dom.js";
import { isFriends, savedSeats } from "../my-seats.js";
import { copyable, loopbackHint, withdrawQuestion } from "../parts/controls.js";
import { moveBox, readMove } from "../parts/move-box.js";
import { MoveList } from "../parts/moves.js";
import { PlayBoard } from "../parts/play-board.js";
import { buttonsAfterGame, buttonsInGame, drawOffer, mainButtons, situation } from "../parts/seat-panel.js";
import { gameName, seatNews } from "../seat-feed.js";
import { variantText, words } from "../words.js";

/**
 * A match's next game is set at once, but the last one stays in view until Ready.
 * @param {Seat} seat @returns {Seat}
 */
const asShown = (seat) =>
  seat.previous_game && !seat.ready ? { ...seat, game: seat.previous_game, color: seat.previous_color } : seat;

/**
 * @param {import("../seat-feed.js").SeatFeed} feed @param {Session | null} session @param {AbortSignal} signal
 * @param {import("../lobby-feed.js").LobbyFeed} [lobby] A member has one.
 */
export function playView(feed, session, signal, lobby) {
  let shownTurn = "";
  const board = new PlayBoard((move) => feed.act("move", { move }), signal);
  const moves = new MoveList(draw, () => board.panel.flip(), signal);
  const box = moveBox(onTyped, signal);
  const status = h("div", { class: "situation", role: "status" });
  const [offer, chief] = [h("div", { class: "offer", role: "alert" }), h("div", "actions chief")];
  const [problem, lesser] = [h("p", { class: "problem", role: "alert" }), h("div", "actions lesser")];
  const link = savedSeats().find(({ token }) => token === feed.holder.token)?.invitation ?? "";
  const invitation = h(
    "div",
    "field",
    link && [h("span", {}, words.invite), copyable(link, words.invite), loopbackHint(link)],
  );
  moves.controls.append(soundSwitch());
  // The offer comes last, so that Accept never appears under a finger that is aimed at Done.
  const urgent = h("div", "urgent", problem, chief, offer);
  const side = h("div", "side", status, urgent, invitation, moves.element, moves.controls, box.element, lesser);
  const element = h("section", { class: "card table playing own-game", hidden: true }, board.panel.element, side);

  /** With nothing typed, Enter is "Done". @param {string} text */
  async function onTyped(text) {
    const { allow_undo, provisional, legal_moves = [] } = feed.state ?? {};
    if (text) return feed.act("move", { move: readMove(text, legal_moves) });
    const last = feed.unanswered.at(-1);
    if (allow_undo && (last ? last === "move" : provisional)) feed.act("done");
    return true;
  }

  function draw() {
    const { state } = feed;
    if (!state || signal.aborted) return;
    if (lobby && !state.game && !state.failure) return location.replace("#/lobby");
    const seat = asShown(state);
    const { game, phase } = seat;
    const turn = `${gameName(game)} ${game?.ply} ${phase} ${seat.provisional?.uci}`;
    const isNewTurn = turn !== shownTurn;
    shownTurn = turn;
    element.hidden = false;
    element.classList.toggle("no-game", !game);
    if (isNewTurn) moves.keepUp();
    if (game) moves.show(game);
    if (game) board.show(seat, game, moves.ply, feed.heardAt);

    const [headline, ...notes] = situation(seat, feed, Boolean(lobby));
    if (game) notes.unshift(variantText(game.variant));
    if (isFriends(feed.holder.token)) notes.push(words.friendsSeat);
    setTitle(headline || "");
    render(
      status,
      h("h1", {}, headline),
      notes.map((note) => note && h("p", "muted", note)),
    );
    status.classList.toggle("yours", phase === "playing" && game?.turn === seat.color);
    problem.textContent = feed.resending ? words.resending : feed.problem;
    render(offer, drawOffer(seat, feed));
    render(chief, mainButtons(seat, feed));
    render(lesser, phase === "playing" ? buttonsInGame(seat, feed) : buttonsAfterGame(seat, feed, session, lobby));
    if (phase !== "playing") withdrawQuestion(words.resignQuestion);
    invitation.hidden = phase !== "waiting" || seat.opponent_ready;
    box.element.hidden = phase !== "playing" || seat.kind !== "human";
    if (isNewTurn && !box.element.hidden) box.focus();
  }

  seatNews.addEventListener("change", draw, { signal });
  lobby?.on(draw, signal);
  queueMicrotask(draw); // By then the view is in the document.
  return element;
}
