// A member's own past games.

import { complain, get, saveAs } from "../api.js";
import { button, h, icon, render, setTitle } from "../dom.js";
import { row } from "../parts/proposals.js";
import { timeText } from "../parts/terms.js";
import { language, resultText, variantText, words } from "../words.js";

const dates = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });

/** @param {number} id */
const saveGame = (id) => saveAs(`lobby/history/${id}/pgn`, `game-${id}.pgn`).catch(complain);

export const saveLastGame = () =>
  get("lobby/history?limit=1", "member").then(({ games: [last] }) => last && saveGame(last.id), complain);

/** @param {PastGame} game */
function gameRow({ id, white, black, color, time, result, started_ms, variant }) {
  const won = (result === "1-0") === (color === "white");
  const verdict = { "*": words.noResult, "1/2-1/2": words.drawn }[result] ?? (won ? words.won : words.lost);
  const facts = [`${verdict} ${resultText(result)}`, variantText(variant), timeText(time), dates.format(started_ms)];
  const save = button([icon("download"), "PGN"], () => saveGame(id));
  return row(words.versus(white, black), facts.filter(Boolean).join(" · "), save);
}

export function historyView() {
  setTitle(words.pastGames);
  const element = h("div", "stack history");
  /** @type {PastGame[]} */
  const games = [];

  /** @param {number} [before] */
  async function load(before) {
    /** @type {{next: number | null, games: PastGame[]}} */
    const { next, games: older } = await get(`lobby/history?before=${before ?? ""}`, "member");
    if (before !== games.at(-1)?.id) return; // A second click has asked for the same page.
    games.push(...older);
    const saveAll = () => saveAs("lobby/history/pgn", "games.pgn").catch(complain);
    const all = games.length > 0 && button([icon("download"), words.allPgn], saveAll);
    render(
      element,
      h("div", "spread", h("h1", {}, words.pastGames), all),
      games.length ? h("ul", "card rows", games.map(gameRow)) : h("p", "card empty", words.noPastGames),
      next !== null && button(words.showMore, () => load(next).catch(complain)),
    );
  }

  load().catch(complain);
  return element;
}
