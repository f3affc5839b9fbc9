export { Chessground } from "../vendor/chessground/chessground.min.js";
export { default as uPlot } from "../vendor/uplot/uPlot.esm.js";
