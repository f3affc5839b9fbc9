// What a reader must know before the figures: an error, the verdict, expectations, cautions, warnings and amendments.

import { h } from "../../dom.js";
import { words } from "../../words.js";

/** @param {string} tone @param {string} label @param {string} text */
const note = (tone, label, text) => h("p", `note ${tone}`, h("strong", {}, `${label}: `), text);

/** @param {Sprt} sprt @param {boolean} ended */
export const verdictText = ({ verdict }, ended) =>
  verdict ? words.accepted(verdict) : ended ? words.endedWithoutVerdict : words.noVerdict;

/** @param {Sprt} sprt */
export const verdictTone = ({ verdict }) => (verdict === "H1" ? "good" : verdict === "H0" ? "bad" : "");

/** An SPRT's outcome is its verdict, whoever has more points. @param {Results} results */
function outcome({ sprt, winner, decided_by, bracket }) {
  if (sprt) return note(verdictTone(sprt), "SPRT", verdictText(sprt, true));
  const reason = words.deciders[decided_by ?? bracket.at(-1)?.[0].decided_by ?? ""];
  return winner !== null && note("accent", words.winner, reason ? `${winner} · ${reason}` : winner);
}

/** @param {MatchDetails} match */
export function matchNotes({ state, report, error, expectations, warnings }) {
  const cautions = report?.cautions ?? [];
  return [
    error && note("bad", words.states.failed, error),
    state === "finished" && report && outcome(report),
    ...expectations.map(({ passed, message }) =>
      passed ? note("good", words.passed, message) : note("bad", words.notPassed, message),
    ),
    ...cautions.map((caution) => {
      const inOwnWords = report && words.cautions[caution.kind]?.(caution, report);
      return note("caution", words.caution, inOwnWords ?? caution.message);
    }),
    ...warnings
      .filter((warning) => cautions.every(({ message }) => message !== warning))
      .map((warning) => note("", words.warning, warning)),
    ...(report?.amendments ?? []).map(({ time, message }) => note("", `${words.amended} ${time.slice(0, 10)}`, message)),
  ];
}
