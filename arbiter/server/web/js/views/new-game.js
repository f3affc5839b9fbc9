import { complain, get, post } from "../api.js";
import { field, h, options, setTitle } from "../dom.js";
import { form } from "../parts/controls.js";
import { words } from "../words.js";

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

/** @param {Record<string, string>} values */
async function start({ engine, name, friend, color, time, other_time, allow_undo, fen }) {
  const people = { name: name || words.player, friend: friend || words.friend };
  const game = {
    engine: engine || null,
    color,
    time: time || other_time,
    allow_undo: Boolean(allow_undo),
    fen: fen || null,
  };
  /** @type {{links: SeatLink[]}} */
  const {
    links: [own, invited],
  } = await post("games", { ...people, ...game });
  sessionStorage.setItem("seat", own.token);
  if (invited) sessionStorage.setItem(`invitation ${own.token}`, invited.link);
  else await post("seat/ready", {}, "seat").catch(complain);
  location.hash = "#/play";
}

export function newGameView() {
  setTitle(words.newGame);
  const opponent = h("select", { name: "engine" }, options([["", words.aFriend]]));
  get("engines").then((/** @type {{engines: {name: string}[]}} */ { engines }) => {
    opponent.append(h("optgroup", { label: "Engines" }, options(engines.map(({ name }) => [name, name]))));
  }, complain);
  const friend = field(words.friendsName, h("input", { name: "friend", placeholder: words.friend, maxlength: 60 }));
  const otherTime = field(words.otherTimeHint, h("input", { name: "other_time", value: "90+1" }));
  otherTime.hidden = true;
  const times = MINUTES_AND_INCREMENTS.map(([minutes, seconds]) => [
    `${minutes * 60}+${seconds}`,
    `${minutes} + ${seconds}`,
  ]);
  const element = form(
    words.newGame,
    words.start,
    start,
    field(words.opponent, opponent),
    h(
      "div",
      "pair",
      field(words.yourName, h("input", { name: "name", placeholder: words.player, maxlength: 60 })),
      friend,
    ),
    radios(
      words.yourColor,
      "color",
      [
        ["white", words.white],
        ["lot", words.byLot],
        ["black", words.black],
      ],
      "lot",
    ),
    radios(words.timeControl, "time", [...times, ["inf", words.noClock], ["", words.otherTime]], "600+5"),
    otherTime,
    field(words.startPosition, h("input", { name: "fen", spellcheck: "false", autocapitalize: "none" })),
    h("label", "check", h("input", { type: "checkbox", name: "allow_undo" }), words.allowUndo),
  );
  element.onchange = () => {
    friend.hidden = opponent.value !== "";
    otherTime.hidden = new FormData(element).get("time") !== "";
  };
  return element;
}
