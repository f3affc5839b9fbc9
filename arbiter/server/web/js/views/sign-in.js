import { field, h, setTitle } from "../dom.js";
import { form } from "../parts/controls.js";
import { words } from "../words.js";

/** @param {string} problem */
export function signInView(problem) {
  setTitle(words.signIn);
  /** @param {Record<string, string>} values A whole link will do too. */
  async function signIn({ token }) {
    const bare = token.trim().replace(/^.*#(token|seat)=/, "");
    if (!/^[!-~]+$/.test(bare)) throw new Error(words.badToken);
    location.hash = `#token=${bare}`;
  }
  return form(
    words.signIn,
    words.signIn,
    signIn,
    h("p", "muted", words.signInHint),
    field(words.token, h("input", { name: "token", type: "password", required: true, autocomplete: "off" })),
    h("p", { class: "problem", role: "alert" }, problem),
  );
}
