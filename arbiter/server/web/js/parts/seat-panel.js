// What a player is told, and the buttons that the seat's state allows.

import { complain, download } from "../api.js";
import { button, h, icon } from "../dom.js";
import { saveLastGame } from "../views/history.js";
import { localMove, outcomeText, resultText, words } from "../words.js";
import { askFirst } from "./controls.js";

/** @import { SeatFeed } from "../seat-feed.js" */

/** @param {Outcome} outcome @param {Color | null} color */
export function verdict({ winner, result }, color) {
  if (result === "*") return words.noResult;
  return `${winner ? (winner === color ? words.youWon : words.youLost) : words.draw} · ${resultText(result)}`;
}

/**
 * A headline, and lines below it.
 * @param {Seat} seat @param {SeatFeed} feed @param {boolean} inLobby @returns {(string | false | null)[]}
 */
export function situation(seat, feed, inLobby) {
  const { phase, game, color, provisional, failure, match_state } = seat;
  const gui = seat.connected && words.guiConnected;
  if (failure === "engine-variant") return [words.failures[failure], words.chooseAnother];
  if (failure || match_state === "failed") return [words.failures[failure ?? "broken-off"], words.failureHint];
  const matchNote = match_state === "running" ? words.waitingForGame : words.matchStates[match_state];
  if (game?.outcome) {
    const next = phase === "waiting" && words.nextGame(words[feed.state?.color ?? "white"]);
    const later = !inLobby && match_state !== "finished" && matchNote;
    return [verdict(game.outcome, color), outcomeText(game.outcome), next || later];
  }
  if (phase === "waiting" && color) {
    if (seat.waits_for_slot) return [words.waitingForPlace, words.waitsForSlot];
    return [seat.ready ? words.waitingForOpponent : words.youPlay(words[color]), words.readyHint, gui];
  }
  if (phase !== "playing") return [matchNote];
  const turn = game?.turn === color ? words.yourMove : words.opponentsMove;
  return [
    provisional ? words.confirmMove(localMove(provisional.san)) : turn,
    provisional && words.confirmHint,
    seat.offer === color && words.offered,
    seat.offer_held && words.offerHeld,
    feed.declined && words.offerDeclined,
    seat.opponent_away && words.opponentAway,
    gui,
  ];
}

/**
 * A second click, while the first is on its way, does nothing.
 * @param {SeatFeed} feed @param {string} action @param {object} [body]
 */
const doing = (feed, action, body) => () => feed.unanswered.at(-1) === action || feed.act(action, body);

/** @param {Seat} seat @param {SeatFeed} feed */
export function drawOffer({ phase, kind, offer, color }, feed) {
  if (phase !== "playing" || kind !== "human" || offer === null || offer === color) return [];
  const accept = button(words.accept, doing(feed, "accept"), { class: "primary" });
  return [h("p", {}, words.opponentOffers), h("div", "actions", accept, button(words.decline, doing(feed, "decline")))];
}

/** Ready, or Undo and Done. @param {Seat} seat @param {SeatFeed} feed */
export function mainButtons({ phase, kind, ready, allow_undo, provisional }, feed) {
  if (kind !== "human") return [];
  if (phase === "waiting" && !ready) return [button(words.ready, doing(feed, "ready"), { class: "primary" })];
  if (phase !== "playing" || !allow_undo) return [];
  const disabled = !provisional && feed.unanswered.at(-1) !== "move";
  return [
    button(words.undo, doing(feed, "undo"), { disabled }),
    button(words.done, doing(feed, "done"), { class: "primary", disabled }),
  ];
}

/** @param {Seat} seat @param {SeatFeed} feed */
export function buttonsInGame(seat, feed) {
  const resign = button(words.resign, () => askFirst(words.resignQuestion, words.resign, doing(feed, "resign")));
  if (seat.kind !== "human") return [resign];
  const claims = seat.can_claim
    ? [button(words.claim, doing(feed, "claim"))]
    : seat.claiming_moves.map(({ uci, san }) =>
        button(words.claimWith(localMove(san)), doing(feed, "claim", { move: uci })),
      );
  return [
    button(words.offer, doing(feed, "offer"), { disabled: seat.offer !== null || seat.offer_held }),
    resign,
    seat.can_abort && button(words.abort, doing(feed, "abort")),
    ...claims,
  ];
}

/**
 * Also before a game, where a member may give up waiting.
 * @param {Seat} seat @param {SeatFeed} feed @param {Session | null} session
 * @param {import("../lobby-feed.js").LobbyFeed} [lobby]
 */
export function buttonsAfterGame({ game, phase, can_abort, failure }, feed, session, lobby) {
  const pgn = (/** @type {() => Promise<unknown>} */ save) =>
    button([icon("download"), "PGN"], () => save().catch(complain));
  if (!lobby) {
    const mayStart = phase === "over" && session !== null && session.role !== "spectator";
    return [
      mayStart && h("a", { class: "button primary", href: "#/new" }, words.newGame),
      game?.outcome && pgn(() => download(`matches/${game.match}/games/${game.id}/pgn`, feed.holder)),
    ];
  }
  const { rematch, challenges = [], you } = lobby.latest ?? {};
  const disabled = challenges.some(({ by, to }) => by === you?.name && to === rematch);
  const mayRematch = phase === "idle" && rematch && failure !== "engine-variant";
  return [
    can_abort && button(words.abort, doing(feed, "abort")),
    mayRematch && button(words.rematch, () => lobby.ask("rematch"), { class: "primary", disabled }),
    h("a", { class: "button", href: "#/lobby" }, words.lobby),
    game?.outcome && game.outcome.result !== "*" && pgn(saveLastGame),
  ];
}
