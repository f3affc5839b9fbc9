// How fast and how deep each engine searched, and how it used its time.

import { card, h } from "../../dom.js";
import { fixed, number, words } from "../../words.js";
import { table } from "./standings.js";

/** @param {Results} results */
export function enginesCard({ engines = [], engine_ratios: ratios }) {
  if (!engines.length) return null;
  const labels = words.engineTable;
  /** @type {(EngineRow | null)[]} The last row, which is null, holds the ratios. */
  const rows = ratios ? [...engines, null] : engines;
  /**
   * @param {"nps" | "depth" | "move_time_s" | "lowest_clock_s" | "forfeits"} key
   * @param {(value: number) => string} text
   * @param {number | null} [ratio]
   * @returns {[string, (row: EngineRow | null) => string] | false}
   */
  function column(key, text, ratio) {
    /** @param {EngineRow | null} row */
    const cell = (row) => (row ? (row[key] === null ? "–" : text(row[key])) : ratio ? fixed(ratio, 3) : "");
    return engines.some((row) => row[key] !== null) && [labels[key], cell];
  }
  return card(
    labels.title,
    table(rows, [
      [words.player, (row) => (row ? [row.name, h("small", {}, ` ${row.id}`)] : labels.ratio), "text"],
      column("nps", (value) => fixed(value, 0), ratios?.nps),
      column("depth", (value) => fixed(value, 2), ratios?.depth),
      column("move_time_s", (value) => `${fixed(value, 4)} s`, ratios?.move_time),
      column("lowest_clock_s", (value) => `${fixed(value, 3)} s`),
      column("forfeits", number),
    ]),
  );
}
