// One game for a spectator: it follows a game under way, and replays a finished one.
//
// While a game is under way, the feed alone says how far it is and how the clocks stand. The game is fetched only for
// the moves before those of the feed, and for its ending. So a late answer cannot hold the board up or set it back, and
// a game that is played anew after a restart replaces the old one at once.

import { Refusal, complain, download } from "../api.js";
import { button, h, icon, render } from "../dom.js";
import { read } from "../match-feed.js";
import { throttled } from "../throttle.js";
import { number, outcomeText, resultText, variantText, words } from "../words.js";
import { analysis } from "./analysis.js";
import { BoardPanel, turnIn } from "./board.js";
import { MoveList } from "./moves.js";

/** @param {{match: number, id: string}} game */
export const gamePath = ({ match, id }) => `matches/${match}/games/${id}`;

/** The clocks as they stood after a move of the past. @param {Move[]} moves @param {number} ply @returns {Clocks} */
function clocksAt(moves, ply) {
  /** @param {Color} next */
  const left = (next) => moves.slice(0, ply).findLast((move) => turnIn(move.fen) === next)?.clock_ms ?? null;
  return { white_ms: left("black"), black_ms: left("white"), running: null };
}

/** A control that is a bare number would not be known for one. @param {string} control */
const withUnit = (control) =>
  control.replace(/^[\d.]+(?=,|$)/, "$& s").replace(/^hg([\d.]+)/, (_, time) => words.hourglass(`${time} s`));

export class Viewer {
  /** @type {Game | null} */
  game = null;
  id = "";
  /** @type {(game: Game) => void} */
  onLoad = () => {};
  /** Why the server had no game with this id when it was last asked. */
  #absence = "";
  #feed;
  #heading = h("div", "heading");
  #outcome = h("div", { class: "outcome", role: "status" });
  #board;
  #analysis;
  #load;

  /** @param {import("../match-feed.js").MatchFeed} feed @param {number} match @param {AbortSignal} signal */
  constructor(feed, match, signal) {
    this.#feed = feed;
    this.#board = new BoardPanel(signal);
    this.moves = new MoveList(
      () => this.#draw(),
      () => this.#board.flip(),
      signal,
    );
    this.#analysis = analysis((ply) => this.moves.go(ply), signal);
    const parts = [this.#heading, this.#analysis.element, this.moves.element, this.#outcome, this.moves.controls];
    this.element = h("section", "card table", this.#board.element, h("div", "side", parts));
    this.#load = throttled(() => this.#fetch(match), 300, signal);
    const reload = () => {
      this.#draw();
      this.#load(true);
    };
    feed.on("snapshot", () => this.id && !this.game?.outcome && reload());
    feed.on("game-finished", ({ id }) => id === this.id && reload());
    feed.on("game-dropped", ({ id }) => id === this.id && reload());
    feed.on("board", ({ id }) => {
      if (id !== this.id) return;
      this.#draw();
      if (this.#absence || this.#lacksMoves) this.#load(true);
    });
  }

  /** @param {string} id */
  open(id) {
    this.id = id;
    this.#load(true);
  }

  get #live() {
    return this.game && !this.game.outcome ? this.#feed.boards.get(this.game.id) : undefined;
  }

  /** Whether there is a gap between the moves that were fetched and those of the feed. */
  get #lacksMoves() {
    const live = this.#live;
    return Boolean(this.game && live && this.game.moves.length < live.ply - live.moves.length);
  }

  /** @param {number} match */
  async #fetch(match) {
    const { id, game: old } = this;
    /** A game that was on show, and is not among the last that were finished, was cut off. @param {RunEnd} end */
    function kept({ game: last, games: { games } }) {
      if (last?.id === id) return last;
      return old?.id === id && games.every((each) => each.id !== id) && new Refusal(404, "not-found", "");
    }
    /** @type {Game | Refusal} */
    const game = await read(gamePath({ match, id }), kept).catch((error) => {
      if (error instanceof Refusal && [404, 410].includes(error.status)) return error;
      throw error;
    });
    if (id !== this.id) return;
    if (game instanceof Refusal) {
      this.#absence = game.status === 410 ? game.message : old ? words.gameDropped : words.notFound;
      return old ? this.#draw() : render(this.#outcome, h("p", "muted", this.#absence));
    }
    if (old?.id !== id) this.moves.keepUp();
    // The store may not keep the lines that were seen live.
    else
      game.moves.forEach(
        (move, index) => (move.pv ??= old.moves[index]?.fen === move.fen ? old.moves[index].pv : null),
      );
    [this.game, this.#absence] = [game, ""];
    this.#draw();
    this.onLoad(game);
  }

  #draw() {
    const [game, live] = [this.game, this.#live];
    if (!game) return;
    if (live && !this.#lacksMoves) game.moves = [...game.moves.slice(0, live.ply - live.moves.length), ...live.moves];
    if (live) game.clocks = live.clocks;
    else game.clocks = { ...game.clocks, running: null };
    this.moves.show(game);
    const { ply, atEnd } = this.moves;
    const last = atEnd && live ? live.moves.at(-1) : game.moves[ply - 1];
    this.#board.show(game, last?.fen ?? game.start_fen, last);
    this.#board.setClocks(atEnd ? game.clocks : clocksAt(game.moves, ply), live?.heardAt);
    this.#analysis.show(game, ply);
    const save = () => download(`${gamePath(game)}/pgn`).catch(complain);
    const terms = [variantText(game.variant), ...[...new Set(Object.values(game.controls))].map(withUnit)];
    render(
      this.#heading,
      h("h2", {}, h("a", { href: `#/${gamePath(game)}` }, words.game(number(game.number)))),
      h("span", "muted", terms.filter(Boolean).join("\n")),
      game.outcome
        ? button([icon("download"), "PGN"], save, { class: "small" })
        : live && h("span", "badge running", words.live),
    );
    const { outcome, incident } = game;
    render(
      this.#outcome,
      !outcome && !live && this.#absence && h("p", "muted", this.#absence),
      outcome && h("strong", {}, resultText(outcome.result)),
      outcome && h("span", {}, outcomeText(outcome)),
      incident && h("a", { href: `#/${gamePath(game)}?incident` }, words.incident),
    );
  }
}
