// The language, by the browser's setting, and numbers, times and moves as it writes them.

import { de } from "./words/de.js";
import { en } from "./words/en.js";

export const language =
  navigator.languages.map((tag) => tag.split("-")[0]).find((tag) => ["de", "en"].includes(tag)) ?? "en";
export const words = language === "de" ? de : en;

/** @type {Map<string, Intl.NumberFormat>} They are slow to make. */
const formats = new Map();

/** @param {number} value @param {Intl.NumberFormatOptions} [how] */
export function number(value, how = {}) {
  const key = JSON.stringify(how);
  const format = formats.get(key) ?? new Intl.NumberFormat(language, how);
  formats.set(key, format);
  return format.format(value).replace("-", "−");
}

/** @param {number} digits */
const places = (digits) => ({ minimumFractionDigits: digits, maximumFractionDigits: digits });
/** @param {number} value @param {number} digits */
export const fixed = (value, digits) => number(value, places(digits));
/** @param {number} value @param {number} digits */
export const signed = (value, digits) => number(value, { ...places(digits), signDisplay: "exceptZero" });
/** @param {number} share */
export const percent = (share) => number(share, { ...places(1), style: "percent" });
/** @param {string} result */
export const resultText = (result) => result.replaceAll("1/2", "½").replace("-", "–");

/** @param {number} seconds */
export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min` : `${number(Math.floor(minutes / 60))} h ${minutes % 60} min`;
}

/** Never more than is left. @param {number} ms */
export function clockText(ms) {
  const seconds = Math.floor(ms / 1000);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60].slice(seconds < 3600 ? 1 : 0);
  const text = parts.map((part, index) => String(part).padStart(index ? 2 : 1, "0")).join(":");
  return seconds < 20 ? text + fixed(Math.floor((ms % 1000) / 100) / 10, 1).slice(1) : text;
}

/** @param {Move["score"]} score */
export function scoreText(score) {
  if (!score) return "";
  return score.mate === null ? signed((score.cp ?? 0) / 100, 2) : `#${number(score.mate)}`;
}

/** @param {string} text @param {string} from @param {string} to */
const swapLetters = (text, from, to) => text.replace(/[A-Z]/g, (letter) => to[from.indexOf(letter)] ?? letter);
/** @param {string} san */
export const localMove = (san) => swapLetters(san, en.pieceLetters, words.pieceLetters);
/** @param {string} typed */
export const englishMove = (typed) => swapLetters(typed, words.pieceLetters, en.pieceLetters);

/** Standard chess goes without saying. @param {string} name */
export const variantText = (name) => (name === "standard" ? "" : (words.variants[name] ?? name));

/** @param {Outcome} outcome */
export function outcomeText({ ending, winner, culprit, result }) {
  const fault = culprit && words.faults[ending]?.(words[culprit]);
  const cause = fault ?? words.endings[ending] ?? ending;
  if (result === "*") return `${cause}.`;
  if (winner) return `${cause}. ${words.wins(words[winner])}`;
  if (ending === "race") return words.raceDrawn;
  return fault ? `${fault}. ${words.cannotMate}` : words.drawnBy(cause);
}
