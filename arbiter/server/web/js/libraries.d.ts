export { Chessground } from "@lichess-org/chessground";
export { default as uPlot } from "uplot";
export type { Key } from "@lichess-org/chessground/types";
