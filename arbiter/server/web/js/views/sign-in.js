import { get, request } from "../api.js";
import { field, h, setTitle } from "../dom.js";
import { form } from "../parts/controls.js";
import { reword } from "../refusals.js";
import { words } from "../words.js";

function guestForm() {
  /** @param {Record<string, string>} values */
  async function enter({ name }) {
    const path = `guests?${new URLSearchParams({ name: name.trim() })}`;
    const response = await request(path, "seat", { method: "POST" }).catch(reword);
    location.replace(`#seat=${(await response.json()).token}`);
  }
  const name = h("input", { name: "name", required: true, maxlength: 17, autocomplete: "nickname" });
  return form(words.playAsGuest, words.enterLobby, enter, field(words.yourName, name), h("p", "muted", words.nameRule));
}

/** @param {string} problem */
export function signInView(problem) {
  setTitle(words.signIn);
  /** @param {Record<string, string>} values A whole link will do too. */
  async function signIn({ token }) {
    const bare = token.trim().replace(/^.*#(token|seat)=/, "");
    if (!/^[!-~]+$/.test(bare)) throw new Error(words.badToken);
    // The address stays as it is, so that the view that was asked for comes next.
    sessionStorage.setItem("token", bare);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  const byToken = form(
    words.signIn,
    words.signIn,
    signIn,
    h("p", "muted", words.signInHint),
    field(words.token, h("input", { name: "token", type: "password", required: true, autocomplete: "off" })),
    h("p", { class: "problem", role: "alert" }, problem),
  );
  const element = h("div", {}, byToken);
  // A run that is watched outside a daemon has no such route.
  get("guests").then(({ allowed }) => allowed && element.prepend(guestForm()), () => {});
  return element;
}
