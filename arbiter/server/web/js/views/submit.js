import { post } from "../api.js";
import { field, h, setTitle } from "../dom.js";
import { form } from "../parts/controls.js";
import { words } from "../words.js";

const EXAMPLE = `name = "search against random"

[[players]]
engine = "search"

[[players]]
engine = "random"

[time]
control = "10+0.1"

[match]
games = 10
`;

/** @param {Session} session */
export function submitView(session) {
  setTitle(words.submitMatch);
  const text = h("textarea", { name: "config", rows: 15, required: true, spellcheck: "false" }, EXAMPLE);
  const picker = h("input", { type: "file", accept: ".toml" });
  picker.onchange = async () => (text.value = (await picker.files?.[0]?.text()) ?? text.value);
  /** @param {Record<string, string>} values */
  async function submit({ config, folder }) {
    const { id } = await post("matches", { config, file: picker.files?.[0]?.name, folder: folder || null });
    location.hash = `#/matches/${id}`;
  }
  const folder = session.role === "admin" && field(words.folder, h("input", { name: "folder", spellcheck: "false" }));
  return form(
    words.submitMatch,
    words.submit,
    submit,
    field(words.config, text),
    field(words.configFile, picker),
    folder,
  );
}
