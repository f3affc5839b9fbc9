// Submitting a match: fields, and beside them the config that is sent. Editing that by hand sets the fields aside.

import { get, post } from "../api.js";
import { button, field, h, setTitle } from "../dom.js";
import { form } from "../parts/controls.js";
import { matchSettings } from "../parts/match/settings.js";
import { throttled } from "../throttle.js";
import { words } from "../words.js";

/** @param {Session} session @param {AbortSignal} signal */
export function submitView(session, signal) {
  setTitle(words.submitMatch);
  const element = h("div", "submit");
  async function load() {
    /** @type {{engines: {name: string}[]}} */
    const { engines } = await get("engines");
    element.append(submitForm(session, engines.map(({ name }) => name)));
  }
  throttled(load, 0, signal)();
  return element;
}

/** @param {Session} session @param {string[]} engines */
function submitForm(session, engines) {
  const settings = matchSettings(engines);
  const text = h("textarea", { name: "config", rows: 18, required: true, spellcheck: "false" });
  const picker = h("input", { type: "file", accept: ".toml" });
  const byHand = h("p", "note spread", words.editedByHand, button(words.useFields, useFields));

  function useFields() {
    [settings.element.disabled, byHand.hidden, picker.value, text.value] = [false, true, "", settings.update()];
  }
  function useText() {
    [settings.element.disabled, byHand.hidden] = [true, false];
  }
  settings.element.oninput = useFields;
  text.oninput = useText;
  picker.onchange = async () => {
    if (!picker.files?.length) return;
    text.value = await picker.files[0].text();
    useText();
  };
  useFields();

  /** @param {Record<string, string>} values */
  async function submit({ config, folder }) {
    const { id } = await post("matches", { config, file: picker.files?.[0]?.name, folder: folder || null });
    location.hash = `#/matches/${id}`;
  }
  const folder = session.role === "admin" && field(words.folder, h("input", { name: "folder", spellcheck: "false" }));
  const config = h("div", "settings", field(words.config, text), byHand, field(words.configFile, picker), folder);
  return form(words.submitMatch, words.submit, submit, h("div", "columns", settings.element, config));
}
