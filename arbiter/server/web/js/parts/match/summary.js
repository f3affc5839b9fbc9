// A match's state, progress and buttons, which the queue and its own view share.

import { complain, post } from "../../api.js";
import { button, h } from "../../dom.js";
import { duration, number, words } from "../../words.js";
import { askFirst, withdrawQuestion } from "../controls.js";

/** @param {Match} match */
export const badges = ({ state, passed }) => [
  h("span", `badge ${state}`, words.states[state]),
  passed !== null && h("span", `badge ${passed ? "good" : "bad"}`, passed ? words.passed : words.notPassed),
];

/** @param {Match} match */
export function lineUp({ id, name, players, format }) {
  if (players.length > 2) return `#${id} · ${words.formats[format]} · ${words.playerCount(number(players.length))}`;
  const isInName = players.every((player) => name.includes(player));
  return `#${id} · ${isInName ? words.playerCount("2") : words.versus(...players)}`;
}

/** @param {Match} match */
export function progress({ games, scheduled, open_ended, expected_games, time_left_s, state }) {
  const total = open_ended ? expected_games : scheduled;
  const totalText = total && (open_ended ? words.about(number(total)) : number(total));
  const count = totalText ? words.progress(number(games), totalText) : words.gameCount(number(games));
  const left = h("span", "time-left", time_left_s !== null && words.timeLeft(duration(time_left_s)));
  const bar = h("progress", { value: state === "finished" ? 1 : total ? games / total : 0, "aria-label": count });
  return h("div", `progress is-${state}`, bar, h("div", "spread muted", h("span", {}, count), left));
}

/** @param {Session} session @param {Match} match */
export const mayControl = (session, match) =>
  !session.read_only && ["admin", match.submitted_by].includes(session.role);

/** @param {Session} session @param {Match} match */
export function matchButtons(session, match) {
  const isOver = ["finished", "cancelled"].includes(match.state);
  if (isOver) withdrawQuestion(words.cancelQuestion(match.name));
  if (isOver || !mayControl(session, match)) return h("div", "actions");
  /** @param {string} action */
  const act = (action) =>
    post(`matches/${match.id}/${action}`).catch((error) => complain(error.status === 409 ? words.hasEnded : error));
  const toggle = ["paused", "failed"].includes(match.state) ? "resume" : "pause";
  const cancel = () => askFirst(words.cancelQuestion(match.name), words.cancelMatch, () => act("cancel"));
  return h(
    "div",
    "actions",
    button(words[toggle], () => act(toggle)),
    button(words.cancel, cancel),
  );
}
