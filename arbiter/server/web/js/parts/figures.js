// The statistics of a match between two players, and their course over the games.

import { card, h, render } from "../dom.js";
import { fixed, number, percent, signed, words } from "../words.js";
import { chart, line, themed } from "./chart.js";

/** @param {string} label @param {import("../dom.js").Child[]} value @param {string} note @param {string} [tone] */
const tile = (label, value, note, tone = "") =>
  h("div", `card tile ${tone}`, h("h2", {}, label), h("p", "figure", value), h("p", "muted", note));

/** @param {Results} results */
export function tiles({ statistics: figures, sprt, players }) {
  if (!figures || figures.elo === null) return [];
  const { wins, draws, losses, p0, p1, p2, p3, p4 } = figures;
  const record = words.record(number(wins), number(draws), number(losses));
  const pairs =
    figures.kind === "penta" ? `${words.pairs}: ${[p0, p1, p2, p3, p4].map((n) => number(n)).join(" · ")}` : "";
  const elo = [signed(figures.elo, 1), h("small", {}, ` ± ${fixed(figures.elo95, 1)}`)];
  return [
    tile(words.scoreOf(players[0]), [percent((wins + draws / 2) / (wins + draws + losses))], record),
    tile("Elo", elo, `nElo ${signed(figures.nelo, 1)} ± ${fixed(figures.nelo95, 1)}`),
    tile(words.superiority, [percent(figures.los)], pairs),
    sprt && sprtTile(sprt),
  ];
}

/** @param {Sprt} sprt */
function sprtTile({ llr, lower, upper, elo0, elo1, verdict }) {
  const value = [signed(llr, 2), h("small", {}, ` (${signed(lower, 2)} … ${signed(upper, 2)})`)];
  const note = `H0 ${number(elo0)}, H1 ${number(elo1)} · ${verdict ? words.accepted(verdict) : words.noVerdict}`;
  return tile("SPRT · LLR", value, note, verdict === "H1" ? "good" : verdict === "H0" ? "bad" : "");
}

/** @param {AbortSignal} signal */
export function historyCharts(signal) {
  /** @type {Course["points"]} */
  let points = [];

  /** @param {import("./chart.js").Design} design @param {(point: Course["points"][0]) => string} say */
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
        const least = Math.min(0, ...settled.map((point) => point.elo_lo));
        const most = Math.max(0, ...settled.map((point) => point.elo_hi));
        const margin = (most - least) / 10 || 1;
        return [least - margin, most + margin];
      },
    },
    (point) => `${signed(point.elo, 1)} (${signed(point.elo_lo, 1)} … ${signed(point.elo_hi, 1)})`,
  );
  const element = h("div", { class: "course", hidden: true }, llr.element, elo.element);

  /** @param {Course} course */
  function show(course) {
    points = course.points;
    element.hidden = points.length < 2;
    llr.element.hidden = course.upper === null;
    const games = points.map((point) => point.games);
    /** @param {"llr" | "elo" | "elo_lo" | "elo_hi"} key */
    const column = (key) => points.map((point) => point[key]);
    llr.plot.setData([games, games.map(() => course.upper), games.map(() => course.lower), column("llr")]);
    elo.plot.setData([games, column("elo_hi"), column("elo_lo"), column("elo")]);
    for (const each of [llr, elo]) each.onHover(null);
  }

  return { element, show };
}
