// What the engines thought: the evaluation over the game, and the best line at one move.

import { get } from "../api.js";
import { h, render } from "../dom.js";
import { throttled } from "../throttle.js";
import { fixed, scoreText, words } from "../words.js";
import { turnIn } from "./board.js";
import { chart, line, themed } from "./chart.js";
import { numberedLine } from "./moves.js";

const MOST_PAWNS = 6;

/** @param {Move} move */
function pawns({ score, fen }) {
  if (!score) return null;
  const whiteMates = score.mate ? score.mate > 0 : turnIn(fen) === "black";
  const value = score.mate === null ? (score.cp ?? 0) / 100 : whiteMates ? Infinity : -Infinity;
  return Math.max(-MOST_PAWNS, Math.min(MOST_PAWNS, value));
}

/** @param {number} ms */
const spentText = (ms) => (ms < 1000 ? `${ms} ms` : `${fixed(ms / 1000, 1)} s`);

/** @param {(ply: number) => void} onPick @param {AbortSignal} signal */
export function analysis(onPick, signal) {
  const marker = line(null, { points: { show: true, size: 8, fill: themed("ink"), stroke: themed("surface") } });
  const graph = chart(
    {
      label: words.evaluation,
      series: [line("amber", { spanGaps: true }), line("accent", { spanGaps: true }), marker],
      range: (least, most) => {
        const reach = Math.ceil(Math.max(1, most, -least));
        return [-reach, reach];
      },
      bare: true,
    },
    signal,
  );
  graph.element.onclick = () => graph.plot.cursor.idx != null && onPick(graph.plot.cursor.idx + 1);
  const [verdict, bestLine] = [h("div", "verdict"), h("p", "best-line")];
  const key = h("div", "key", h("span", "amber", words.white), h("span", "accent", words.black));
  const element = h(
    "div",
    { class: "analysis", hidden: true },
    h("div", "spread", verdict, key),
    graph.element,
    bestLine,
  );

  let wanted = { fen: "", moves: "", variant: "" };
  const spell = throttled(
    async () => {
      const asked = wanted;
      const { san } = asked.moves ? await get(`notation?${new URLSearchParams(asked)}`) : { san: [] };
      if (asked !== wanted) return;
      bestLine.textContent = numberedLine(asked.fen, san);
      bestLine.ariaBusy = null;
    },
    100,
    signal,
  );

  /** @param {Game} game @param {number} ply */
  function show({ moves, start_fen, variant }, ply) {
    element.hidden = !moves.some((move) => move.score);
    if (element.hidden) return;
    bestLine.hidden = !moves.some((move) => move.pv);
    /** @param {(move: Move) => boolean} counts */
    const values = (counts) => moves.map((move) => (counts(move) ? pawns(move) : null));
    graph.plot.setData([
      moves.map((move) => move.ply),
      values((move) => turnIn(move.fen) === "black"),
      values((move) => turnIn(move.fen) === "white"),
      values((move) => move.ply === ply),
    ]);
    const move = /** @type {Move | undefined} */ (moves[ply - 1]);
    const spent = move && (move.spent_ms === null ? words.book : spentText(move.spent_ms));
    const facts = [move?.depth && words.depth(String(move.depth)), spent].filter(Boolean).join(" · ");
    render(verdict, h("strong", {}, scoreText(move?.score ?? null)), h("span", "muted", facts));
    const next = { fen: moves[ply - 2]?.fen ?? start_fen, moves: move?.pv ?? "", variant };
    if (next.fen === wanted.fen && next.moves === wanted.moves) return;
    wanted = next;
    bestLine.ariaBusy = "true";
    spell(true);
  }

  return { element, show };
}
