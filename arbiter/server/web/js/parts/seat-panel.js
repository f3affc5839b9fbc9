// What a player is told, and the buttons that the seat's state allows.

import { complain, download } from "../api.js";
import { button, h, icon } from "../dom.js";
import { saveLastGame } from "../views/history.js";
import { localMove, outcomeText, resultText, words } from "../words.js";
import { askFirst } from "./controls.js";
import { gamePath } from "./viewer.js";

/** @typedef {(action: string, body?: object) => unknown} Act */

/** A headline, and lines below it. @param {Seat} seat @param {boolean} inLobby @returns {(string | false | null)[]} */
export function situation(seat, inLobby) {
  const { phase, game, color, provisional } = seat;
  const gui = seat.connected && words.guiConnected;
  if (game?.outcome) {
    const { winner, result } = game.outcome;
    const verdict = winner
      ? winner === color
        ? words.youWon
        : words.youLost
      : result === "*"
        ? words.noResult
        : words.draw;
    const headline = result === "*" ? verdict : `${verdict} · ${resultText(result)}`;
    return [headline, outcomeText(game.outcome), phase === "idle" && !inLobby && words.waitingForGame];
  }
  if (phase === "waiting" && color) {
    const previous = seat.previous && words.lastGame(outcomeText(seat.previous));
    const hint = seat.waits_for_slot ? words.waitsForSlot : words.readyHint;
    return [seat.ready ? words.waitingForOpponent : words.youPlay(words[color]), hint, previous, gui];
  }
  if (phase !== "playing")
    return [seat.match_state === "running" ? words.waitingForGame : words.states[seat.match_state]];
  const turn = game?.turn === color ? words.yourMove : words.opponentsMove;
  return [
    provisional ? words.confirmMove(localMove(provisional.san)) : turn,
    provisional && words.confirmHint,
    seat.offer === color && words.offered,
    seat.offer_held && words.offerHeld,
    seat.opponent_away && words.opponentAway,
    gui,
  ];
}

/** @param {Seat} seat @param {Act} act */
export function drawOffer({ phase, kind, offer, color }, act) {
  if (phase !== "playing" || kind !== "human" || offer === null || offer === color) return [];
  const answers = [
    button(words.accept, () => act("accept"), { class: "primary" }),
    button(words.decline, () => act("decline")),
  ];
  return [h("p", {}, words.opponentOffers), h("div", "actions", answers)];
}

/** Ready, or Undo and Done. @param {Seat} seat @param {Act} act */
export function mainButtons({ phase, kind, ready, allow_undo, provisional }, act) {
  if (kind !== "human") return [];
  if (phase === "waiting" && !ready) return [button(words.ready, () => act("ready"), { class: "primary" })];
  if (phase !== "playing" || !allow_undo) return [];
  return [
    button(words.undo, () => act("undo"), { disabled: !provisional }),
    button(words.done, () => act("done"), { class: "primary", disabled: !provisional }),
  ];
}

/** @param {Seat} seat @param {Act} act @param {boolean} mayStartGames */
export function otherButtons(seat, act, mayStartGames) {
  const { game } = seat;
  if (game?.outcome) {
    const save = () => download(`${gamePath(game)}/pgn`, "seat").catch(complain);
    const again =
      mayStartGames && seat.phase === "over" && h("a", { class: "button primary", href: "#/new" }, words.newGame);
    return [again, button([icon("download"), "PGN"], save)];
  }
  if (seat.phase !== "playing") return [];
  const resign = button(words.resign, () => askFirst(words.resignQuestion, words.resign, () => act("resign")));
  if (seat.kind !== "human") return [resign];
  const abort = seat.can_abort && button(words.abort, () => act("abort"));
  const claims = seat.can_claim
    ? [button(words.claim, () => act("claim"))]
    : seat.claiming_moves.map(({ uci, san }) =>
        button(words.claimWith(localMove(san)), () => act("claim", { move: uci })),
      );
  return [
    button(words.offer, () => act("offer"), { disabled: seat.offer !== null || seat.offer_held }),
    resign,
    abort,
    ...claims,
  ];
}

/** What a member can do after a game. @param {Seat} seat @param {import("../lobby-feed.js").LobbyFeed} feed */
export function lobbyButtons({ game }, feed) {
  const { rematch, challenges = [], you } = feed.latest.lobby ?? {};
  const asked = challenges.some(({ by, to }) => by === you?.name && to === rematch);
  return [
    rematch && button(words.rematch, () => feed.ask("rematch"), { class: "primary", disabled: asked }),
    h("a", { class: "button", href: "#/lobby" }, words.lobby),
    game?.outcome?.result !== "*" && button([icon("download"), "PGN"], saveLastGame),
  ];
}
