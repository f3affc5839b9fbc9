// One game, with its warnings and the record of a forfeit.

import { card, h, render, setTitle } from "../dom.js";
import { MatchFeed } from "../match-feed.js";
import { Viewer } from "../parts/viewer.js";
import { clockText, number, words } from "../words.js";

/** @param {Session} session @param {number} match @param {string} id @param {boolean} toIncident @param {AbortSignal} signal */
export function gameView(session, match, id, toIncident, signal) {
  const feed = new MatchFeed(session, match, signal);
  const viewer = new Viewer(feed, match, signal);
  const [trail, extras] = [h("nav", "trail"), h("div", "stack")];
  feed.on("snapshot", () => {
    const name = feed.matches.get(match)?.name;
    render(
      trail,
      h("a", { href: `#/matches/${match}` }, name),
      h("a", { href: `#/matches/${match}/games` }, words.games),
    );
  });
  viewer.onLoad = ({ white, black, incident, warnings }) => {
    setTitle(words.versus(white, black));
    const notes = warnings.map(({ player, message }) => h("p", "note", `${player}: ${message}`));
    render(extras, incident && incidentCard(incident), notes);
    for (const text of extras.querySelectorAll("pre")) text.scrollTop = text.scrollHeight;
    if (toIncident && incident) extras.scrollIntoView();
  };
  viewer.open(id);
  return h("div", "stack single", trail, viewer.element, extras);
}

/** @param {Incident} incident */
function incidentCard(incident) {
  const clocks = [incident.white_clock_ms, incident.black_clock_ms].map((ms) => (ms === null ? "–" : clockText(ms)));
  const facts = [
    [words.player, incident.player],
    [words.cause, incident.answer ? `${incident.cause}; ${incident.answer}` : incident.cause],
    [words.position, h("code", {}, incident.fen)],
    [words.clocks, `${words.white} ${clocks[0]}, ${words.black} ${clocks[1]}`],
    [words.spent, incident.spent_ms === null ? null : `${number(incident.spent_ms)} ms`],
    [words.exitStatus, incident.exit_status],
  ];
  const texts = [
    [words.traffic, incident.traffic.join("\n")],
    [words.stderr, incident.stderr],
  ];
  return card(
    words.incident,
    h(
      "dl",
      {},
      facts.flatMap(([label, fact]) => (fact === null ? [] : [h("dt", {}, label), h("dd", {}, fact)])),
    ),
    texts.flatMap(([label, text]) => (text ? [h("h3", {}, label), h("pre", { tabindex: 0 }, text)] : [])),
  );
}
