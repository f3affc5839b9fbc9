// Line charts in the theme's colours, as wide as their place.

import { h } from "../dom.js";
import { uPlot } from "../libraries.js";
import { number } from "../words.js";

/** A colour of theme.css, looked up at each drawing. @param {string} name */
export const themed = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** @param {string | null} color Null draws nothing. @param {uPlot.Series} [more] @returns {uPlot.Series} */
export const line = (color, more) => ({
  stroke: color ? themed(color) : "transparent",
  width: 2,
  points: { show: false },
  ...more,
});

/**
 * @typedef {object} Design
 * @property {string} label
 * @property {uPlot.Series[]} series
 * @property {(least: number, most: number) => [number, number]} range
 * @property {uPlot.Band[]} [bands]
 * @property {boolean} [bare] Without an axis below.
 * @property {(index: number | null) => void} [onHover]
 */

/** @param {Design} design @param {AbortSignal} signal */
export function chart({ label, series, range, bands, bare, onHover }, signal) {
  const element = h("div", { class: "chart", role: "img", "aria-label": label });
  /** @type {uPlot.Axis} */
  const axis = {
    stroke: themed("muted"),
    font: "11px Inter, system-ui, sans-serif",
    ticks: { show: false },
    grid: { stroke: themed("line"), width: 1 },
    values: (_, marks) => marks.map((mark) => number(mark)),
  };
  const wholeSteps = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));
  const plot = new uPlot(
    {
      width: 300,
      height: 100,
      padding: [8, bare ? 4 : 20, bare ? 8 : 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { show: false } },
      scales: { x: { time: false }, y: { range: (_, least, most) => range(least ?? 0, most ?? 0) } },
      axes: [
        { ...axis, show: !bare, size: 24, space: 64, incrs: wholeSteps, grid: { show: false } },
        { ...axis, size: bare ? 28 : 40, space: 22 },
      ],
      series: [{}, ...series],
      bands,
      hooks: { setCursor: [({ cursor }) => onHover?.(cursor.idx ?? null)] },
    },
    [[], ...series.map(() => [])],
    element,
  );
  const resizing = new ResizeObserver(
    ([
      {
        contentRect: { width, height },
      },
    ]) => width && plot.setSize({ width, height }),
  );
  resizing.observe(element);
  const redraw = () => plot.data[0].length && plot.redraw(false, true);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw, { signal });
  document.fonts.ready.then(redraw);
  signal.addEventListener("abort", () => {
    resizing.disconnect();
    plot.destroy();
  });
  return { element, plot };
}
