// One match: its progress, and either the overview or the list of games.

import { get } from "../api.js";
import { card, h, render, setTitle } from "../dom.js";
import { MatchFeed, hasEnded, read } from "../match-feed.js";
import { throttled } from "../throttle.js";
import { copyable, loopbackHint } from "../parts/controls.js";
import { enginesCard } from "../parts/match/engines.js";
import { historyCharts, tiles } from "../parts/match/figures.js";
import { gameList } from "../parts/match/game-list.js";
import { liveGames } from "../parts/match/live.js";
import { matchNotes } from "../parts/match/notes.js";
import { badges, lineUp, matchButtons, mayControl, progress } from "../parts/match/summary.js";
import { resultCards } from "../parts/match/standings.js";
import { tuneView } from "../parts/match/tune.js";
import { words } from "../words.js";

/**
 * @param {Session} session
 * @param {number} id
 * @param {URLSearchParams | null} filter For the list of games; null is the overview.
 * @param {AbortSignal} signal
 */
export function matchView(session, id, filter, signal) {
  const feed = new MatchFeed(session, id, signal, session.read_only); // A run's end is told only once.
  const [header, notes] = [h("header", "match"), h("div", "notes")];
  const element = h("div", "stack", header, notes);
  /** @type {{element: HTMLElement, refresh: (hurry: boolean) => void, show?: (match: MatchDetails) => void} | undefined} */
  let body = filter ? undefined : overview(feed, id, signal);
  /** @type {Match | undefined} */
  let before;
  /** @type {HTMLElement | undefined} */
  let links;

  async function showDetails() {
    const details = await read(`matches/${id}`, (end) => end.match);
    render(notes, matchNotes(details));
    body?.show?.(details);
  }
  const readDetails = throttled(showDetails, 1000, signal);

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
    if (!before) element.append(body.element);
    const hasLinks = !filter && match.seats.length > 0 && !hasEnded(match) && mayControl(session, match);
    if (hasLinks && !links) notes.after((links = seats(id, signal)));
    if (links) links.hidden = !hasLinks;
    const hurry = afresh || match.state !== before?.state;
    if (hurry || match.games !== before?.games) for (const refresh of [readDetails, body.refresh]) refresh(hurry);
    before = match;
  }

  feed.on("snapshot", () => draw(true));
  feed.on("match", () => draw(false));
  return element;
}

/** @param {MatchFeed} feed @param {number} id @param {AbortSignal} signal */
function overview(feed, id, signal) {
  const [figures, results] = [h("div", "tiles"), h("div", "stack")];
  const live = liveGames(feed, id, signal);
  const charts = historyCharts(signal);
  const stage = h("div", "stage", live.featured, charts.element);
  /** @type {import("../parts/match/standings.js").GamesLink} */
  const link = (filter) => `#/matches/${id}/games?${new URLSearchParams(filter)}`;
  /** @type {ReturnType<typeof tuneView> | undefined} */
  let tune;

  /** @param {MatchDetails} match */
  function show(match) {
    const { report } = match;
    if (report?.tune && !tune) {
      tune = tuneView(report.tune, signal);
      stage.append(tune.plot);
      results.before(tune.cards);
    }
    if (report?.tune) tune?.show(report.tune);
    render(figures, report && report.games > 1 && tiles(report, hasEnded(match)));
    render(results, report && [...resultCards(report, link), enginesCard(report)]);
    if (report?.winner && !report.statistics && stage.previousSibling !== results) stage.before(results);
  }

  const showHistory = async () => charts.show(await read(`matches/${id}/history`, (end) => end.history));
  const element = h("div", "stack", figures, stage, live.all, results);
  return { element, show, refresh: throttled(showHistory, 2000, signal) };
}

/** @param {number} id @param {AbortSignal} signal */
function seats(id, signal) {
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
  const draw = (/** @type {{links: SeatLink[]}} */ { links }) =>
    element.append(...links.map(row), (links.length > 0 && loopbackHint(links[0].link)) || "");
  throttled(() => get(`matches/${id}/seats`).then(draw), 0, signal)();
  return element;
}
