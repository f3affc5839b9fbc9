// One game for a spectator: it follows a game under way, and replays a finished one.

import { Refusal, complain, download, get } from "../api.js";
import { button, h, icon, render } from "../dom.js";
import { throttled } from "../throttle.js";
import { number, outcomeText, resultText, words } from "../words.js";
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
const withUnit = (control) => control.replace(/^[\d.]+(?=,|$)/, "$& s");

export class Viewer {
  /** @type {Game | null} */
  game = null;
  id = "";
  /** @type {(game: Game) => void} */
  onLoad = () => {};
  #heardAt = 0;
  #heading = h("div", "heading");
  #outcome = h("div", { class: "outcome", role: "status" });
  #board;
  #analysis;
  #load;

  /** @param {import("../match-feed.js").MatchFeed} feed @param {number} match @param {AbortSignal} signal */
  constructor(feed, match, signal) {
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
    feed.on("snapshot", () => this.id && !this.game?.outcome && this.#load(true));
    feed.on("board", (board) => board.id === this.id && this.#extend(board));
    feed.on("game-finished", ({ id }) => id === this.id && this.#load(true));
    feed.on("game-dropped", ({ id }) => id === this.id && this.#load(true));
  }

  /** @param {string} id */
  open(id) {
    this.id = id;
    this.#load(true);
  }

  /** @param {number} match */
  async #fetch(match) {
    const { id, game: old } = this;
    /** @type {Game | null} */
    const game = await get(gamePath({ match, id })).catch((error) => {
      if (error instanceof Refusal && error.status === 404) return null;
      throw error;
    });
    if (id !== this.id) return;
    if (!game) {
      if (old) old.clocks.running = null;
      this.#draw();
      return render(this.#outcome, h("p", "muted", old ? words.gameDropped : words.notFound));
    }
    if (old?.id !== id) this.moves.keepUp();
    // The store may not keep the lines that were seen live.
    else
      game.moves.forEach(
        (move, index) => (move.pv ??= old.moves[index]?.fen === move.fen ? old.moves[index].pv : null),
      );
    this.game = game;
    this.#heardAt = performance.now();
    this.#draw();
    this.onLoad(game);
  }

  /** @param {Board} board */
  #extend(board) {
    const { game } = this;
    if (game?.id !== board.id) return this.#load();
    if (game.outcome || board.ply < game.ply) return;
    for (const move of board.moves) if (move.ply === game.moves.length + 1) game.moves.push(move);
    if (game.moves.length !== board.ply || (game.moves.at(-1)?.fen ?? board.fen) !== board.fen) return this.#load();
    Object.assign(game, { ply: board.ply, fen: board.fen, turn: board.turn, clocks: board.clocks });
    this.#heardAt = performance.now();
    this.#draw();
  }

  #draw() {
    const { game } = this;
    if (!game) return;
    this.moves.show(game);
    const { ply, atEnd } = this.moves;
    this.#board.show(game, game.moves[ply - 1]?.fen ?? game.start_fen, game.moves[ply - 1]);
    this.#board.setClocks(atEnd ? game.clocks : clocksAt(game.moves, ply), this.#heardAt);
    this.#analysis.show(game, ply);
    const save = () => download(`${gamePath(game)}/pgn`).catch(complain);
    render(
      this.#heading,
      h("h2", {}, h("a", { href: `#/${gamePath(game)}` }, words.game(number(game.number)))),
      h("span", "muted", [...new Set(Object.values(game.controls))].map(withUnit).join("\n")),
      game.outcome
        ? button([icon("download"), "PGN"], save, { class: "small" })
        : h("span", "badge running", words.live),
    );
    const { outcome, incident } = game;
    render(
      this.#outcome,
      outcome && h("strong", {}, resultText(outcome.result)),
      outcome && h("span", {}, outcomeText(outcome)),
      incident && h("a", { href: `#/${gamePath(game)}?incident` }, words.incident),
    );
  }
}
