// The admin invites and revokes members.

import { complain, complainIfRefused, get, request, send } from "../api.js";
import { button, card, field, h, render, setTitle } from "../dom.js";
import { askFirst, copyable, form, loopbackHint } from "../parts/controls.js";
import { row } from "../parts/proposals.js";
import { refusalText, reword } from "../refusals.js";
import { words } from "../words.js";

const REFRESH_MS = 5000;

/** @param {AbortSignal} signal */
export function membersView(signal) {
  setTitle(words.members);
  const [list, invited] = [h("div"), h("div", "stack")];
  const name = h("input", { name: "name", required: true, maxlength: 17, autocomplete: "off" });

  /** @param {string} member */
  async function invite(member) {
    const { name, link, password } = await send("members", { name: member }, "token").catch(reword);
    const secrets = [
      field(words.link, copyable(link, words.link)),
      field(words.icsPassword, copyable(password, words.icsPassword)),
    ];
    const body = h("div", "stack", h("p", "muted", words.shownOnce), secrets, loopbackHint(link));
    invited.prepend(h("div", { "data-member": name }, card(words.invitationFor(name), body)));
    await load();
  }

  /** @param {string} member */
  async function revoke(member) {
    try {
      await request(`members/${member}`, "token", { method: "DELETE" });
      invited.querySelector(`[data-member="${member}"]`)?.remove();
    } catch (error) {
      complain(refusalText(error));
    }
    await load();
  }

  /** @param {Member} member */
  function memberRow({ name, kind, online, revoked }) {
    const detail = [kind === "guest" && words.guest, revoked ? words.revoked : online ? words.online : words.offline];
    const action = revoked
      ? button(words.inviteAgain, () => invite(name).catch(complain))
      : button(words.revoke, () => askFirst(words.revokeQuestion(name), words.revoke, () => revoke(name)));
    return row(name, detail.filter(Boolean).join(" · "), action);
  }

  const draw = (/** @type {{members: Member[]}} */ { members }) =>
    render(
      list,
      card(words.members, members.length ? h("ul", "rows", members.map(memberRow)) : h("p", "muted", words.noMembers)),
    );
  const load = () => get("members").then(draw, complainIfRefused);

  const onSubmit = () => invite(name.value.trim()).then(() => void (name.value = ""));
  const asking = form(
    words.inviteMember,
    words.inviteButton,
    onSubmit,
    field(words.name, name),
    h("p", "muted", words.nameRule),
  );
  const timer = setInterval(load, REFRESH_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  load();
  return h(
    "div",
    "member stack",
    h("h1", {}, words.members),
    h("div", "members", h("div", "stack", asking, invited), list),
  );
}
