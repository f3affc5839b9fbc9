// The terms of a game: the fields that ask for them, and the words that state them.

import { field, h, options } from "../dom.js";
import { number, variantText, words } from "../words.js";

const MINUTES_AND_INCREMENTS = [
  [1, 0],
  [3, 2],
  [5, 3],
  [10, 5],
  [15, 10],
  [30, 20],
];

/** @param {string} legend @param {string} name @param {string[][]} choices @param {string} chosen */
function radios(legend, name, choices, chosen) {
  const labels = choices.map(([value, label]) =>
    h("label", {}, h("input", { type: "radio", name, value, checked: value === chosen }), h("span", {}, label)),
  );
  return h("fieldset", "field", h("legend", {}, legend), h("div", `choices of-${name}`, labels));
}

export function colorAndTimeFields() {
  const colors = [
    ["white", words.white],
    ["lot", words.byLot],
    ["black", words.black],
  ];
  const times = MINUTES_AND_INCREMENTS.map(([minutes, seconds]) => [
    `${minutes * 60}+${seconds}`,
    `${minutes} + ${seconds}`,
  ]);
  const time = radios(words.timeControl, "time", [...times, ["inf", words.noClock], ["", words.otherTime]], "600+5");
  const otherTime = field(words.otherTimeHint, h("input", { name: "other_time", value: "20 + 10", maxlength: 30 }));
  otherTime.hidden = true;
  time.onchange = () => (otherTime.hidden = !time.querySelector("[value='']:checked"));
  return [radios(words.yourColor, "color", colors, "lot"), time, otherTime];
}

export const variantSelect = () => h("select", { name: "variant" }, options(Object.entries(words.variants)));
export const variantField = () => field(words.variant, variantSelect());

export const undoField = () =>
  h("label", "check", h("input", { type: "checkbox", name: "allow_undo" }), words.allowUndo);

/**
 * The form asks for minutes, and the server counts in seconds.
 * @param {string} typed As "10 + 5", "2:30", "40/90 + 30" or, for an hourglass, "hg 1".
 */
function controlOf(typed) {
  const hourglass = /^\s*hg/i.test(typed);
  const compact = typed
    .replace(/^\s*hg/i, "")
    .replaceAll(",", ".")
    .replace(/\s*([+/])\s*/g, "$1")
    .trim();
  const [, moves = "", minutes, seconds = 0, increment = 0] =
    /^([1-9]\d{0,2}\/)?(\d{1,4}(?:\.\d{1,2})?)(?::([0-5]\d))?(?:\+(\d{1,4}(?:\.\d{1,2})?))?$/.exec(compact) ?? [];
  const base = Math.round(Number(minutes) * 60 + Number(seconds));
  if (!(base + Number(increment) > 0)) throw new Error(words.badTime(typed));
  return `${hourglass ? "hg" : ""}${moves}${base}+${increment}`;
}

/** @param {Record<string, string>} values Those of a form with the fields above. @returns {Terms} */
export const termsOf = ({ color, time, other_time, allow_undo, variant }) => ({
  color: /** @type {Terms["color"]} */ (color),
  time: time || controlOf(other_time),
  allow_undo: Boolean(allow_undo),
  variant,
});

/** A control of several periods, or with a delay, is shown as it was written. @param {string} control */
export function timeText(control) {
  const [, moves = "", base, increment = "0"] = /^(\d+\/|hg)?([\d.]+)(?:\+([\d.]+))?$/.exec(control) ?? [];
  if (!base) return control === "inf" ? words.noClock : control;
  const seconds = Number(base);
  const time = seconds % 60 ? `${number(seconds)} s` : `${number(seconds / 60)} min`;
  if (moves === "hg") return words.hourglass(time);
  return `${moves}${time} + ${number(Number(increment))} s`;
}

/** From the side of the one who reads them. @param {Terms} terms @param {boolean} own */
export function termsText({ time, color, allow_undo, variant }, own) {
  const side = color !== "lot" && words.youPlay((color === "white") === own ? words.white : words.black);
  const facts = [variantText(variant), timeText(time), side || words.colorsByLot, allow_undo && words.withUndo];
  return facts.filter(Boolean).join(" · ");
}
