// A match's finished games, filtered, a page at a time.

import { complain, download } from "../../api.js";
import { button, field, h, icon, options, render } from "../../dom.js";
import { read } from "../../match-feed.js";
import { throttled } from "../../throttle.js";
import { number, resultText, words } from "../../words.js";
import { table } from "./standings.js";
import { gamePath } from "../viewer.js";

const PAGE_GAMES = 25;

/**
 * @param {Match} match
 * @param {URLSearchParams} query The filter and the page, which the address keeps.
 * @param {AbortSignal} signal
 */
export function gameList({ id, players }, query, signal) {
  const any = ["", words.any];
  const results = () => [
    any,
    ...(query.get("player")
      ? [
          ["win", words.won],
          ["loss", words.lost],
          ["forfeit", words.forfeited],
        ]
      : []),
    ...["1-0", "1/2-1/2", "0-1"].map((result) => [result, resultText(result)]),
    ["*", words.noResult],
  ];
  /** @param {string} name @param {string[][]} choices */
  const select = (name, choices) => h("select", { name, onchange: refilter }, options(choices, query.get(name)));
  const player = select("player", [any, ...players.map((name) => [name, name])]);
  const result = select("result", results());
  const ending = select("ending", [any, ...Object.entries(words.endings)]);
  const [list, pager] = [h("div", "games"), h("div", "pager")];
  /** @type {number[]} Where each page after the first begins. */
  let trail = (query.get("pages") ?? "").split("-").map(Number).filter((id) => Number.isSafeInteger(id) && id > 0);
  query.delete("pages");

  function refilter() {
    query.set("player", player.value);
    result.replaceChildren(...options(results(), result.value));
    query = new URLSearchParams(
      [player, result, ending].filter((each) => each.value).map((each) => [each.name, each.value]),
    );
    turnTo([]);
  }

  /** @param {number[]} pages */
  function turnTo(pages) {
    trail = pages;
    const address = new URLSearchParams(pages.length ? [...query, ["pages", pages.join("-")]] : query);
    history.replaceState(null, "", `#/matches/${id}/games?${address}`);
    load(true);
  }

  const load = throttled(
    async () => {
      const path = `matches/${id}/games?${query}&limit=${PAGE_GAMES}&before=${trail.at(-1) ?? ""}`;
      /** @type {GamePage} */
      const { games, total, next } = await read(path, (end) => !query.size && !trail.length && end.games).catch((error) => {
        if (error.code === "gone") return { games: null, total: null, next: null };
        throw error;
      });
      render(list, games?.length ? gameTable(games) : h("p", "empty", games ? words.noGames : words.runOver));
      render(
        pager,
        h("span", "muted", games && words.gameCount(number(total))),
        button(words.newer, () => turnTo(trail.slice(0, -1)), { disabled: !trail.length }),
        button(words.older, () => next && turnTo([...trail, next]), { disabled: !next }),
      );
    },
    1500,
    signal,
  );
  load();

  const save = button([icon("download"), words.allPgn], () => download(`matches/${id}/pgn`).catch(complain));
  const filters = h(
    "div",
    "filters",
    field(words.player, player),
    field(words.result, result),
    field(words.ending, ending),
    save,
  );
  let behind = false;
  /** Rows must not move under a pointer or a focus that is about to pick one. A match's end is shown at once. */
  const refresh = (hurry = false) => {
    behind = trail.length > 0 || list.matches(":focus-within") || list.querySelector("tbody:hover") !== null;
    if (!behind || hurry) load(hurry);
  };
  list.onpointerleave = () => setTimeout(() => behind && refresh());
  return { element: h("section", "card", filters, list, pager), refresh };
}

/** @param {GameEntry[]} games */
function gameTable(games) {
  /** @param {GameEntry} game */
  const ending = (game) => [
    h("span", "minor", words.endings[game.ending] ?? game.ending),
    game.forfeited_by && h("a", { class: "badge bad", href: `#/${gamePath(game)}?incident` }, words.incident),
  ];
  /** @param {string} name @param {boolean} won */
  const side = (name, won) => h(won ? "strong" : "span", {}, name);
  return table(games, [
    ["#", (game) => h("a", { class: "whole-row", href: `#/${gamePath(game)}` }, number(game.number)), "rank"],
    [words.white, (game) => side(game.white, game.result === "1-0"), "text"],
    [words.black, (game) => side(game.black, game.result === "0-1"), "text"],
    [words.result, (game) => resultText(game.result), "cross"],
    [h("span", "minor", words.ending), ending, "text"],
    [words.moves, (game) => Math.ceil(game.plies / 2), "minor"],
  ]);
}
