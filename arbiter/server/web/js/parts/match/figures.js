// The statistics of a match between two players, and their course over the games.

import { card, h, render } from "../../dom.js";
import { fixed, number, percent, signed, words } from "../../words.js";
import { chart, line, themed } from "../chart.js";
import { verdictText, verdictTone } from "./notes.js";

/** @param {string} label @param {import("../../dom.js").Child[]} value @param {string} note @param {string} [tone] */
const tile = (label, value, note, tone = "") =>
  h("div", `card tile ${tone}`, h("h2", {}, label), h("p", "figure", value), h("p", "muted", note));

const OFF_THE_CHART = 2000; // An interval's open end is drawn at this Elo, which no axis reaches.

/**
 * Words an estimate, and what goes beside it. An end that the games do not bound is null.
 * @param {number} value @param {number | null} low @param {number | null} high
 */
function estimate(value, low, high) {
  if (low === null) return high === null ? ["–", words.tooFewGames] : [signed(high, 1), words.orLess];
  if (high === null) return [signed(low, 1), words.orMore];
  return [signed(value, 1), `± ${fixed(Math.max(value - low, high - value), 1)}`];
}

/** Words a chance without rounding it to a certainty. @param {number} share */
const chance = (share) => (share > 0.999 ? `>${percent(0.999)}` : share < 0.001 ? `<${percent(0.001)}` : percent(share));

/** @param {Results} results @param {boolean} ended */
export function tiles({ statistics: figures, sprt, players }, ended) {
  if (!figures || figures.elo === null) return [];
  const { wins, draws, losses, p0, p1, p2, p3, p4 } = figures;
  const record = words.record(number(wins), number(draws), number(losses));
  const pairs =
    figures.kind === "penta" ? `${words.pairs}: ${[p0, p1, p2, p3, p4].map((n) => number(n)).join(" · ")}` : "";
  const [elo, beside] = estimate(figures.elo, figures.honest_elo_lo, figures.honest_elo_hi);
  const nelo = estimate(figures.nelo, figures.honest_nelo_lo, figures.honest_nelo_hi).join(" ");
  const los = figures.honest_los;
  return [
    tile(words.scoreOf(players[0]), [percent((wins + draws / 2) / (wins + draws + losses))], record),
    tile("Elo", [elo, h("small", {}, ` ${beside}`)], los === null ? "" : `nElo ${nelo}`),
    tile(words.superiority, [los === null ? "–" : chance(los)], pairs),
    sprt && sprtTile(sprt, ended),
  ];
}

/** @param {Sprt} sprt @param {boolean} ended */
function sprtTile(sprt, ended) {
  const { llr, lower, upper, elo0, elo1 } = sprt;
  const value = [signed(llr, 2), h("small", {}, ` (${signed(lower, 2)} … ${signed(upper, 2)})`)];
  const note = `H0 ${number(elo0)}, H1 ${number(elo1)} · ${verdictText(sprt, ended)}`;
  return tile("SPRT · LLR", value, note, verdictTone(sprt));
}

/** @param {AbortSignal} signal */
export function historyCharts(signal) {
  /** @type {Course["points"]} */
  let points = [];

  /** @param {import("../chart.js").Design} design @param {(point: Course["points"][0]) => string} say */
  function plotted(design, say) {
    const readout = h("p", "readout muted");
    /** @param {number | null} index */
    const onHover = (index) => {
      const point = points.at(index ?? -1);
      render(readout, point && `${say(point)} ${words.afterGames(number(point.games))}`);
    };
    const { element, plot } = chart({ ...design, onHover }, signal);
    return { plot, onHover, element: card(design.label, readout, element) };
  }

  const dashed = { dash: [5, 5], width: 1.5 };
  const llr = plotted(
    {
      label: words.llrChart,
      series: [line("good", dashed), line("bad", dashed), line("accent")],
      range: (least, most) => [least * 1.12, most * 1.12],
    },
    (point) => signed(point.llr ?? 0, 2),
  );
  const elo = plotted(
    {
      label: words.eloChart,
      series: [line(null), line(null), line("accent")],
      bands: [{ series: [1, 2], fill: themed("band") }],
      range: () => {
        // The first intervals are so wide that they would flatten all the rest.
        const settled = points.slice(Math.floor(points.length / 8));
        const ends = settled.flatMap((point) => [point.honest_elo_lo ?? 0, point.honest_elo_hi ?? 0]);
        const [least, most] = [Math.min(0, ...ends), Math.max(0, ...ends)];
        const margin = (most - least) / 10 || 400;
        return [least - margin, most + margin];
      },
    },
    (point) => estimate(point.elo, point.honest_elo_lo, point.honest_elo_hi).join(" "),
  );
  const element = h("div", { class: "course", hidden: true }, llr.element, elo.element);

  /** @param {Course} course */
  function show(course) {
    points = course.points;
    element.hidden = points.length < 2;
    llr.element.hidden = course.upper === null;
    const games = points.map((point) => point.games);
    /** @param {"llr" | "elo"} key */
    const column = (key) => points.map((point) => point[key]);
    llr.plot.setData([games, games.map(() => course.upper), games.map(() => course.lower), column("llr")]);
    const highs = points.map((point) => point.honest_elo_hi ?? OFF_THE_CHART);
    const lows = points.map((point) => point.honest_elo_lo ?? -OFF_THE_CHART);
    elo.plot.setData([games, highs, lows, column("elo")]);
    for (const each of [llr, elo]) each.onHover(null);
  }

  return { element, show };
}
