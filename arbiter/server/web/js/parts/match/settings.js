// The fields that describe a match, and the TOML that they stand for.

import { messageOf } from "../../api.js";
import { button, field, h, options } from "../../dom.js";
import { words } from "../../words.js";
import { blamedFor } from "../controls.js";
import { termsOf, timeText, variantSelect } from "../terms.js";

const CONTROLS = ["10+0.1", "60+0.6", "180+2", "600+5"];

/** @typedef {Record<string, string | number | false>} Table Keys that are false, empty or no number are left out. */

/** JSON's strings and numbers are TOML's too, once the delete character is escaped. @param {string} head @param {Table} keys */
function tomlTable(head, keys) {
  const given = Object.entries(keys).filter(([, value]) => value || value === 0);
  const lines = given.map(([key, value]) => `${key} = ${JSON.stringify(value).replaceAll("\x7f", "\\u007f")}\n`);
  return lines.length ? `${head}${lines.join("")}` : "";
}

/** @param {number} value @param {Record<string, unknown>} limits */
const numberInput = (value, limits) => h("input", { type: "number", value, required: true, ...limits });

/** @param {string[]} engines The names of the listed ones. */
export function matchSettings(engines) {
  const problems = words.problems;
  const name = blamedFor("name", problems.name, h("input", { maxlength: 200 }));
  const players = h("div", "players");
  const format = h("select", {}, options(Object.entries(words.formats).filter(([key]) => key !== "pyramid")));
  const games = numberInput(10, { min: 1, max: 1e9 });
  const concurrency = numberInput(1, { min: 1, max: 4096 });
  const time = h("select", {}, options([...CONTROLS.map((each) => [each, timeText(each)]), ["", words.otherTime]]));
  const otherTime = blamedFor("time", problems.time, h("input", { value: "1 + 1", required: true }));
  const book = blamedFor("openings", problems.book, h("input", { spellcheck: "false", autocapitalize: "none" }));
  const variant = variantSelect();
  const sprt = h("input", { type: "checkbox" });
  const [elo0, elo1] = [0, 5].map((value) => numberInput(value, { step: "any", min: -1e5, max: 1e5 }));
  blamedFor("sprt", problems.sprt, elo1);

  const changed = () => element.dispatchEvent(new Event("input", { bubbles: true }));
  function addPlayer() {
    const chosen = engines[players.children.length % engines.length];
    const select = h("select", { "aria-label": words.engine }, options(engines.map((each) => [each, each]), chosen));
    const remove = () => {
      row.remove();
      changed();
    };
    const row = h("div", "joined", select, button("×", remove, { "aria-label": words.removeEngine }));
    players.append(row);
    changed();
  }

  const parts = {
    format: field(words.format, format),
    games: field(words.gamesPerPairing, games),
    otherTime: field(words.minutesAndSeconds, otherTime),
    sprt: h("label", "check", sprt, words.useSprt),
    bounds: h("div", "pair", field(words.eloUnder("H0"), elo0), field(words.eloUnder("H1"), elo1)),
  };
  const element = h(
    "fieldset",
    "settings",
    field(words.matchName, name),
    h("fieldset", "field", h("legend", {}, words.engines), players, button(words.addEngine, addPlayer)),
    parts.format,
    parts.sprt,
    parts.bounds,
    h("div", "pair", parts.games, field(words.gamesAtOnce, concurrency)),
    h("div", "pair", field(words.timeLimit, time), parts.otherTime),
    field(words.variant, variant),
    field(words.openingBook, book),
  );
  addPlayer();
  addPlayer();

  /** Show the fields that apply, and write the config. */
  function update() {
    const chosen = [...players.querySelectorAll("select")].map((select) => select.value);
    const isTournament = chosen.length > 2;
    const isTest = sprt.checked && !isTournament;
    const shown = { format: isTournament, games: !isTest, otherTime: !time.value, sprt: !isTournament, bounds: isTest };
    for (const [key, part] of Object.entries(parts)) {
      part.hidden = !shown[/** @type {keyof typeof parts} */ (key)];
      for (const input of part.querySelectorAll("input")) input.disabled = part.hidden; // Or it would be validated.
    }
    for (const remove of players.querySelectorAll("button")) remove.hidden = !isTournament;
    name.placeholder = isTournament ? words.formats[/** @type {Match["format"]} */ (format.value)] : words.versus(...chosen);
    const tables = [
      tomlTable("", { name: name.value.trim() || name.placeholder.slice(0, name.maxLength) }),
      ...chosen.map((engine) => tomlTable("[[players]]\n", { engine })),
      tomlTable("[time]\n", { control: control() }),
      tomlTable("[match]\n", {
        format: isTournament && format.value,
        games: !isTest && games.valueAsNumber,
        concurrency: concurrency.valueAsNumber > 1 && concurrency.valueAsNumber,
      }),
      tomlTable("[rules]\n", { variant: variant.value !== "standard" && variant.value }),
      tomlTable("[openings]\n", { file: book.value.trim() }),
      isTest && tomlTable("[sprt]\n", { elo0: elo0.valueAsNumber, elo1: elo1.valueAsNumber }),
    ];
    return tables.filter(Boolean).join("\n");
  }

  function control() {
    otherTime.setCustomValidity("");
    try {
      return termsOf({ time: time.value, other_time: otherTime.value }).time;
    } catch (error) {
      otherTime.setCustomValidity(messageOf(error));
      return "";
    }
  }

  return { element, update };
}
