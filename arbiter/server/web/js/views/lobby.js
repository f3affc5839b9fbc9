// Who is there, who seeks a game, and who is playing.

import { complain, tokenOf } from "../api.js";
import { button, card, field, h, render, setTitle } from "../dom.js";
import { copyable, form, valuesOf } from "../parts/controls.js";
import { proposalRow, row } from "../parts/proposals.js";
import { colorAndTimeFields, termsOf, timeText, undoField, variantField } from "../parts/terms.js";
import { variantText, words } from "../words.js";

/** @param {string} title @param {HTMLElement[]} rows @param {string} whenEmpty */
const listCard = (title, rows, whenEmpty) =>
  card(title, rows.length ? h("ul", "rows", rows) : h("p", "muted", whenEmpty));

/** @param {ListedGame} game @param {boolean} own */
function gameRow({ number, white, black, base_s, increment_s, variant }, own) {
  const [href, label] = own ? ["#/lobby/game", words.myGame] : [`#/watch/${number}`, words.watch];
  const link = h("a", { class: "button", href }, label);
  const facts = [variantText(variant), base_s > 0 && timeText(`${base_s}+${increment_s}`)];
  return row(words.versus(white, black), facts.filter(Boolean).join(" · "), link);
}

/** @param {import("../lobby-feed.js").LobbyFeed} feed @param {AbortSignal} signal */
export function lobbyView(feed, signal) {
  setTitle(words.lobby);
  const terms = form(
    words.newGame,
    words.seek,
    async (values) => feed.ask("seeks", termsOf(values)),
    h("p", "muted", words.termsHint),
    ...colorAndTimeFields(),
    variantField(),
    undoField(),
  );
  const [seeks, lists] = [h("div", "seeks"), h("div", "stack")];
  const greeting = h("span", "muted");
  const link = new URL(`#seat=${tokenOf("member")}`, location.href).href;
  const guestLink = h("div", { class: "card", hidden: true }, field(words.guestLink, copyable(link, words.guestLink)));

  /** @param {string} opponent */
  const sendChallenge = async (opponent) => feed.ask("challenges", { opponent, terms: termsOf(valuesOf(terms)) });

  /** @param {Lobby} lobby */
  function draw(lobby) {
    const { you, online, engines, games } = lobby;
    /** @param {string} label @param {string} opponent @param {boolean} busy */
    const challenge = (label, opponent, busy) =>
      button(label, () => sendChallenge(opponent).catch(complain), { disabled: busy || you.game !== null });
    const people = online
      .filter(({ name }) => name !== you.name)
      .map(({ name, kind, game }) => {
        const detail = [kind === "guest" && words.guest, game !== null && words.playing].filter(Boolean).join(" · ");
        return row(name, detail, challenge(words.challenge, name, game !== null));
      });
    const engineRows = engines.map(({ name }) => row(name, false, challenge(words.play, name, false)));
    const seekRows = lobby.seeks.map((seek) => proposalRow(feed, lobby, seek));
    const gameRows = games.map((game) => gameRow(game, game.number === you.game));
    greeting.textContent = words.youAre(you.name);
    guestLink.hidden = you.kind !== "guest";
    render(seeks, listCard(words.seeks, seekRows, words.noSeeks));
    render(
      lists,
      listCard(words.online, people, words.nobodyOnline),
      engines.length > 0 && listCard(words.engines, engineRows, ""),
      listCard(words.gamesUnderWay, gameRows, words.noGamesUnderWay),
    );
  }

  feed.on(draw, signal);
  const heading = h("div", "spread", h("h1", {}, words.lobby), greeting);
  return h("div", "stack", heading, h("div", "lobby", seeks, terms, lists), guestLink);
}
