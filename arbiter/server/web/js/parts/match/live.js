// A match's games under way: one large, which hands over to the next when it ends, and all of them small.

import { complainIfRefused } from "../../api.js";
import { button, card, h } from "../../dom.js";
import { read } from "../../match-feed.js";
import { number, words } from "../../words.js";
import { BoardPanel } from "../board.js";
import { Viewer } from "../viewer.js";

const MOST_BOARDS = 24;
const LINGER_MS = 2000; // For the ending to be read.

/** @param {import("../../match-feed.js").MatchFeed} feed @param {number} match @param {AbortSignal} signal */
export function liveGames(feed, match, signal) {
  const viewer = new Viewer(feed, match, signal);
  const [grid, more] = [h("div", "boards"), h("p", "muted")];
  const all = card(words.boards, grid, more);
  /** @type {{id: string, panel: BoardPanel, element: HTMLElement}[]} A new game takes a finished one's place. */
  const slots = [];
  viewer.element.hidden = all.hidden = true;
  viewer.onLoad = () => (viewer.element.hidden = false);

  function addSlot() {
    const panel = new BoardPanel(signal, { small: true });
    /** @type {(typeof slots)[0]} */
    const slot = { id: "", panel, element: button(panel.element, () => feature(slot.id), { class: "thumbnail" }) };
    slots.push(slot);
    grid.append(slot.element);
    return slot;
  }

  /** @param {string} id */
  function feature(id) {
    viewer.open(id);
    viewer.element.scrollIntoView({ block: "nearest" });
    mark();
  }

  /** @param {Board} board */
  function place(board) {
    const slot =
      slots.find(({ id }) => id === board.id) ??
      slots.find(({ id }) => !feed.boards.has(id)) ??
      (slots.length < MOST_BOARDS ? addSlot() : null);
    if (!slot) return;
    slot.id = board.id;
    slot.element.ariaLabel = `${words.game(number(board.number))}: ${words.versus(board.white, board.black)}`;
    slot.panel.show(board, board.fen, board.moves.at(-1));
    slot.panel.setClocks(board.clocks);
  }

  /** @param {Board} board */
  const isPlaced = (board) => slots.some(({ id }) => id === board.id);

  function mark() {
    for (const { id, panel, element } of slots) {
      element.ariaPressed = String(id === viewer.id);
      element.classList.toggle("over", !feed.boards.has(id));
      if (!feed.boards.has(id)) panel.setClocks({ white_ms: null, black_ms: null, running: null });
    }
    all.hidden = slots.length < 2 || (feed.matches.get(match)?.state !== "running" && !feed.boards.size);
    more.textContent =
      feed.boards.size > MOST_BOARDS ? words.moreBoards(number(feed.boards.size - MOST_BOARDS)) : "";
  }

  let seenLiveAt = -Infinity;
  let gamesWhenAsked = 0;

  /** Go on to a game under way, or else to the last one that was finished. */
  async function moveOn() {
    const state = feed.matches.get(match);
    if (feed.boards.has(viewer.id) || !viewer.moves.atEnd) seenLiveAt = performance.now();
    if (!state || performance.now() < seenLiveAt + LINGER_MS) return;
    const newest = [...feed.boards.keys()].at(-1);
    if (!newest && state.games === gamesWhenAsked) return;
    seenLiveAt = performance.now();
    const id = newest ?? (await read(`matches/${match}/games?limit=1`, (end) => end.games)).games[0]?.id;
    gamesWhenAsked = newest ? 0 : state.games;
    if (id && id !== viewer.id) viewer.open(id);
  }

  // New games are placed here, and not as they come: the news of a game's end follows that of the next one's start.
  const update = () => {
    for (const board of feed.boards.values()) if (!isPlaced(board)) place(board);
    moveOn().catch(complainIfRefused);
    mark();
  };
  feed.on("snapshot", () => {
    feed.boards.forEach(place);
    update();
  });
  feed.on("board", (board) => isPlaced(board) && place(board));
  const timer = setInterval(update, 250);
  signal.addEventListener("abort", () => clearInterval(timer));
  return { featured: viewer.element, all };
}
