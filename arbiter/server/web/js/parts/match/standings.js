// Standings, crosstable, bracket and endings.

import { card, h } from "../../dom.js";
import { fixed, number, percent, signed, words } from "../../words.js";

/** @import { Child } from "../../dom.js" */
/** @typedef {(filter: Record<string, string>) => string} GamesLink */
/**
 * @template Row
 * @typedef {[Child, (row: Row, index: number) => Child | Child[], string?]} Column Heading, cell and class.
 */

const LARGEST_CROSSTABLE = 24;

/** @template Row @param {Row[]} rows @param {(Column<Row> | false)[]} columns */
export function table(rows, columns) {
  const shown = columns.filter((column) => column !== false);
  const head = h(
    "tr",
    {},
    shown.map(([heading, , kind]) => h("th", { scope: "col", class: kind }, heading)),
  );
  const body = rows.map((row, index) =>
    h(
      "tr",
      {},
      shown.map(([heading, cell, kind]) =>
        h("td", { class: kind, "data-label": kind === "detail" && heading }, cell(row, index)),
      ),
    ),
  );
  return h("div", "scroll", h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/** @param {Results} results @param {GamesLink} link */
export function resultCards(results, link) {
  const size = results.standings.length;
  const crossed = size > 2 && size <= LARGEST_CROSSTABLE && !results.bracket.length;
  return [
    results.bracket.length > 0 && card(words.bracket, bracket(results.bracket)),
    size > 0 && !results.tune && card(words.standings, standings(results, link)),
    crossed && card(words.crosstable, crosstable(results)),
    results.games > 0 && card(words.howGamesEnded, endings(results, link)),
  ];
}

/** On a phone, a player's details go below the name. @param {Results} results @param {GamesLink} link */
function standings({ standings: rows, winner, sprt, playoff_games }, link) {
  const many = rows.length > 2;
  /** @param {string} heading @param {(row: Standing) => Child | Child[]} cell @returns {Column<Standing>} */
  const detail = (heading, cell) => [heading, cell, "detail"];
  // They are in the order in which they apply. The wins have a column already.
  const tiebreaks = Object.keys(many ? rows[0].tiebreaks : {}).flatMap((method) => {
    const heading = words.tiebreaks[method];
    return heading ? [detail(heading, (row) => number(row.tiebreaks[method]))] : [];
  });
  /** @param {Standing} row */
  const name = (row) => [
    h("a", { href: link({ player: row.name }) }, row.name),
    // An SPRT's outcome is its verdict, whoever has more points.
    !sprt && row.name === winner && h("span", "badge good", words.winner),
  ];
  /** @param {Standing} row */
  const elo = ({ rating }) =>
    rating ? [signed(rating.elo, 0), h("small", {}, ` ± ${fixed(rating.honest_elo95, 0)}`)] : "–";
  const element = table(rows, [
    ["#", (row) => row.rank, "rank"],
    [words.player, name, "text"],
    [words.points, (row) => h("strong", {}, number(row.points)), "points"],
    detail(words.games, (row) => number(row.games)),
    detail(words.won, (row) => number(row.wins)),
    detail(words.drawn, (row) => number(row.draws)),
    detail(words.lost, (row) => number(row.losses)),
    rows.some((row) => row.byes) && detail(words.bye, (row) => row.byes),
    detail(words.score, (row) => (row.games ? percent((row.wins + row.draws / 2) / row.games) : "–")),
    ...tiebreaks,
    many && detail("Elo", elo),
  ]);
  const note = playoff_games > 0 && h("p", "muted", words.withoutPlayOff(number(playoff_games)));
  return h("div", "standings", element, note);
}

/** @param {Results} results */
function crosstable({ standings: rows, crosstable: cells }) {
  /** @param {Standing} row @param {Standing} opponent */
  function cell(row, opponent) {
    if (!Object.hasOwn(cells[row.name], opponent.name)) return h("span", "cell muted", row === opponent ? "×" : "");
    const { points, wins, draws, losses } = cells[row.name][opponent.name];
    const tone = wins > losses ? "good" : wins < losses ? "bad" : "even";
    const title = `${words.versus(row.name, opponent.name)}: ${words.record(number(wins), number(draws), number(losses))}`;
    return h(
      "span",
      { class: `cell ${tone}`, title },
      number(points),
      h("small", {}, `/${number(wins + draws + losses)}`),
    );
  }
  /** @type {[Child, (row: Standing) => Child, string][]} */
  const opponents = rows.map((opponent, index) => [index + 1, (row) => cell(row, opponent), "cross"]);
  return table(rows, [["#", (_, index) => index + 1, "rank"], [words.player, (row) => row.name, "text"], ...opponents]);
}

/** @param {Tie[][]} rounds */
function bracket(rounds) {
  /** @param {Tie} tie */
  function box({ first, second, points, winner, decided_by: method }) {
    const sides = [first, second].map((name, side) =>
      h(
        "div",
        { class: name !== null && name === winner && "through" },
        h("span", { class: name === null && "muted" }, name ?? words.bye),
        h("span", {}, second !== null && number(points[side])),
      ),
    );
    return h(
      "div",
      "tie",
      sides,
      method && !["games", "bye"].includes(method) && h("small", {}, words.deciders[method] ?? method),
    );
  }
  const columns = rounds.map((ties, index) => {
    const title = ties.length === 1 ? words.final : words.round(number(index + 1));
    return h("div", "round", h("h3", {}, title), h("div", "ties", ties.map(box)));
  });
  return h("div", "scroll bracket", columns);
}

/** @param {Results} results @param {GamesLink} link */
function endings({ endings: counts, forfeits, games }, link) {
  /** @param {string} ending */
  const label = (ending) => words.endings[/** @type {Ending} */ (ending)] ?? ending;
  const bars = Object.entries(counts).flatMap(([ending, count]) => [
    h("a", { href: link({ ending }) }, label(ending)),
    h("progress", { value: count, max: games, "aria-hidden": "true" }),
    h("span", {}, number(count)),
  ]);
  const lapses = Object.entries(forfeits).map(([player, kinds]) => {
    const links = Object.entries(kinds).map(([ending, count]) =>
      h(
        "a",
        { class: "badge bad", href: link({ player, result: "forfeit", ending }) },
        `${label(ending)} ${number(count)}`,
      ),
    );
    return h("p", "forfeits", words.forfeits(player), links);
  });
  return [h("div", "endings", bars), ...lapses];
}
