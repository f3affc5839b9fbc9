import { button, h, render, setTitle } from "../dom.js";
import { MatchFeed, hasEnded } from "../match-feed.js";
import { throttled } from "../throttle.js";
import { badges, lineUp, matchButtons, progress } from "../parts/match/summary.js";
import { words } from "../words.js";

const PAGE_MATCHES = 30;

/** @param {Session} session @param {URLSearchParams} query @param {AbortSignal} signal */
export function queueView(session, query, signal) {
  setTitle(words.matches);
  const feed = new MatchFeed(session, null, signal);
  const lists = h("div", "stack");
  let most = Math.max(PAGE_MATCHES, Number(query.get("most")) || 0);

  /** @param {Match} match */
  function row(match) {
    const link = h("a", { class: "whole-row", href: `#/matches/${match.id}` }, match.name);
    const about = h("div", {}, h("h3", {}, link, badges(match)), h("p", "muted", match.error?.split("\n")[0] ?? lineUp(match)));
    return h("li", {}, about, progress(match), matchButtons(session, match));
  }

  /** @param {string} title @param {Match[]} matches */
  function list(title, matches) {
    const showMore = () => {
      most += PAGE_MATCHES;
      history.replaceState(null, "", `#/?most=${most}`);
      draw(true);
    };
    const rows = h("ul", "card queue", matches.slice(0, most).map(row));
    const more = matches.length > most && button(words.showMore, showMore);
    return h("section", { class: "listing", hidden: !matches.length }, h("h2", {}, title), rows, more);
  }

  const draw = throttled(
    async () => {
      const matches = [...feed.matches.values()];
      render(
        lists,
        list(
          words.underWay,
          matches.filter((match) => !hasEnded(match)),
        ),
        list(words.ended, matches.filter(hasEnded).reverse()),
        !matches.length && h("div", "card empty", h("h2", {}, words.noMatches), h("p", {}, words.noMatchesHint)),
      );
    },
    200,
    signal,
  );
  feed.on("snapshot", () => draw());
  feed.on("match", () => draw());
  const submit =
    session.role !== "spectator" && h("a", { class: "button primary", href: "#/submit" }, words.submitMatch);
  return h("div", "stack", h("div", "spread", h("h1", {}, words.matches), submit), lists);
}
