// One match: its progress, and either the overview or the list of games.

import { complainIfRefused, get } from "../api.js";
import { card, h, render, setTitle } from "../dom.js";
import { MatchFeed, hasEnded } from "../match-feed.js";
import { throttled } from "../throttle.js";
import { badges, copyable, lineUp, matchButtons, mayControl, progress } from "../parts/controls.js";
import { enginesCard } from "../parts/engines.js";
import { historyCharts, tiles } from "../parts/figures.js";
import { gameList } from "../parts/game-list.js";
import { liveGames } from "../parts/live.js";
import { resultCards } from "../parts/standings.js";
import { words } from "../words.js";

/**
 * @param {Session} session
 * @param {number} id
 * @param {URLSearchParams | null} filter For the list of games; null is the overview.
 * @param {AbortSignal} signal
 */
export function matchView(session, id, filter, signal) {
  const feed = new MatchFeed(session, id, signal);
  const header = h("header", "match");
  const element = h("div", "stack", header);
  /** @type {{element: HTMLElement, refresh: (hurry: boolean) => void} | undefined} */
  let body = filter ? undefined : overview(feed, id, signal);
  /** @type {Match | undefined} */
  let before;

  /** @param {string} path @param {string} label @param {boolean} isCurrent */
  const tab = (path, label, isCurrent) =>
    h("a", { href: `#/matches/${id}${path}`, "aria-current": isCurrent && "page" }, label);

  /** @param {boolean} afresh */
  function draw(afresh) {
    const match = feed.matches.get(id);
    if (!match) return render(header, h("p", "empty", words.notFound));
    setTitle(match.name);
    const about = !session.read_only && h("p", "muted", lineUp(match));
    render(
      header,
      h("div", {}, h("h1", {}, h("span", {}, match.name), badges(match)), about),
      progress(match),
      matchButtons(session, match),
      h("nav", "tabs", tab("", words.overview, !filter), tab("/games", words.games, Boolean(filter))),
    );
    body ??= gameList(match, filter ?? new URLSearchParams(), signal);
    if (!before) {
      if (!filter && match.seats.length && !hasEnded(match) && mayControl(session, match)) element.append(seats(id));
      element.append(body.element);
    }
    const hurry = afresh || match.state !== before?.state;
    if (hurry || match.games !== before?.games) body.refresh(hurry);
    before = match;
  }

  feed.on("snapshot", () => draw(true));
  feed.on("match", () => draw(false));
  return element;
}

/** @param {MatchFeed} feed @param {number} id @param {AbortSignal} signal */
function overview(feed, id, signal) {
  const [notes, figures, results] = [h("div", "notes"), h("div", "tiles"), h("div", "stack")];
  const live = liveGames(feed, id, signal);
  const charts = historyCharts(signal);
  const stage = h("div", "stage", live.featured, charts.element);
  /** @type {import("../parts/standings.js").GamesLink} */
  const link = (filter) => `#/matches/${id}/games?${new URLSearchParams(filter)}`;

  async function readDetails() {
    /** @type {MatchDetails} */
    const { report, error, expectations, warnings } = await get(`matches/${id}`);
    render(
      notes,
      error && h("p", "note bad", error),
      expectations.map(({ passed, message }) => h("p", `note ${passed ? "good" : "bad"}`, message)),
      warnings.map((warning) => h("p", "note", warning)),
    );
    render(figures, report && report.games > 1 && tiles(report));
    render(results, report && [...resultCards(report, link), enginesCard(report)]);
    if (report?.winner && !report.statistics && stage.previousSibling !== results) stage.before(results);
  }

  const readings = [
    throttled(readDetails, 1000, signal),
    throttled(async () => charts.show(await get(`matches/${id}/history`)), 2000, signal),
  ];
  return {
    element: h("div", "stack", notes, figures, stage, live.all, results),
    /** @param {boolean} hurry */
    refresh: (hurry) => readings.forEach((read) => read(hurry)),
  };
}

/** @param {number} id */
function seats(id) {
  const element = card(words.seats);
  /** @param {SeatLink} seat */
  const row = ({ player, kind, token, link }) =>
    h(
      "div",
      "seat",
      h("strong", {}, player),
      copyable(link, player),
      kind === "human" && h("a", { class: "button", href: `#seat=${token}` }, words.takeSeat),
    );
  get(`matches/${id}/seats`).then(({ links }) => element.append(...links.map(row)), complainIfRefused);
  return element;
}
