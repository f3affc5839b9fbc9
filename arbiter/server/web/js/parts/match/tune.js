// A tune: the course of its parameters, and their values so far.

import { card, h, options, render } from "../../dom.js";
import { number, words } from "../../words.js";
import { chart, line } from "../chart.js";
import { copyable } from "../controls.js";
import { table } from "./standings.js";

const MOST_ROWS = 100; // The table is drawn anew each second.

/** @param {number} value */
const valueText = (value) => number(value, { maximumSignificantDigits: 5 });

/**
 * Gives the ends of a parameter's axis. It is at least one perturbation high, so that noise does not look like a move.
 * @param {TunedParameter} parameter @returns {[number, number]}
 */
function axisOf({ start, c_end, course }) {
  const [least, most] = [Math.min(start - c_end / 2, ...course), Math.max(start + c_end / 2, ...course)];
  return [least - (most - least) / 12, most + (most - least) / 12];
}

/** @param {TunedParameter} parameter @param {number[]} games */
function smallPlot(parameter, games) {
  const [svg, trace] = ["svg", "polyline"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  const [least, most] = axisOf(parameter);
  /** @param {number} value @param {number} index */
  const point = (value, index) => `${games[index] / (games.at(-1) || 1)},${(most - value) / (most - least)}`;
  trace.setAttribute("points", parameter.course.map(point).join(" "));
  const attributes = { class: "small-plot", viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" };
  for (const [name, value] of Object.entries(attributes)) svg.setAttribute(name, value);
  svg.append(trace);
  return svg;
}

/** @param {TunedParameter[]} parameters */
function optionsLine(parameters) {
  /** @param {string} name */
  const key = (name) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name));
  return `options = { ${parameters.map(({ name, value }) => `${key(name)} = ${value}`).join(", ")} }`;
}

/** Makes a large plot of the chosen parameter, and a table of all. @param {Tune} tune @param {AbortSignal} signal */
export function tuneView(tune, signal) {
  const labels = words.tune;
  const [readout, summary, values] = [h("p", "readout muted"), h("div"), h("div")];
  const names = tune.parameters.map(({ name }, index) => [String(index), name]);
  const choice = h("select", { "aria-label": labels.parameter, onchange: () => draw() }, options(names));
  const chosen = () => tune.parameters[choice.selectedIndex];

  /** @param {number | null} index */
  function onHover(index) {
    const [value, games] = [chosen().course, tune.course_games].map((each) => each.at(index ?? -1) ?? 0);
    render(readout, `${valueText(value)} ${words.afterGames(number(games))}`);
  }
  const series = [line("muted", { dash: [5, 5], width: 1.5 }), line("accent")];
  const { element, plot } = chart({ label: labels.course, series, range: () => axisOf(chosen()), onHover }, signal);

  function draw() {
    plot.setData([tune.course_games, tune.course_games.map(() => chosen().start), chosen().course]);
    onHover(null);
  }

  /** @param {Tune} latest */
  function show(latest) {
    tune = latest;
    draw();
    /** @param {TunedParameter} each */
    const move = (each) => Math.abs(each.exact - each.start) / each.c_end;
    const isCut = tune.parameters.length > MOST_ROWS;
    const rows = isCut ? [...tune.parameters].sort((a, b) => move(b) - move(a)).slice(0, MOST_ROWS) : tune.parameters;
    render(
      summary,
      table(rows, [
        [labels.parameter, (row) => row.name, "text"],
        [labels.course, (row) => smallPlot(row, tune.course_games)],
        [labels.start, (row) => valueText(row.start)],
        [labels.now, (row) => h("strong", {}, valueText(row.exact))],
        [labels.range, (row) => `${valueText(row.min)} … ${valueText(row.max)}`, "minor"],
      ]),
      h("p", "muted", labels.iterations(number(tune.iterations), number(tune.planned_iterations))),
      isCut && h("p", "muted", labels.onlyMostMoved(number(MOST_ROWS))),
    );
    // The field is left alone while it has the focus, so that a selection in it lasts.
    if (!values.contains(document.activeElement) || tune.iterations === tune.planned_iterations) {
      values.replaceChildren(copyable(optionsLine(tune.parameters), labels.options));
    }
  }

  return {
    plot: h("div", "course", card(labels.course, h("div", "spread", readout, choice), element)),
    cards: h("div", "stack", card(labels.parameters, summary), card(labels.options, values)),
    show,
  };
}
