import { complain, get, send } from "../api.js";
import { field, h, options, setTitle } from "../dom.js";
import { feedOf, remember } from "../my-seats.js";
import { blamedFor, form } from "../parts/controls.js";
import { colorAndTimeFields, termsOf, undoField, variantField } from "../parts/terms.js";
import { reword } from "../refusals.js";
import { words } from "../words.js";

/** @param {Record<string, string>} values */
async function start({ engine, name, friend, fen, ...terms }) {
  const people = { name: name || words.player, friend: friend || words.friend };
  const game = { ...termsOf(terms), engine: engine || null, fen: fen.trim() || null };
  /** @type {Match & {links: SeatLink[]}} */
  const {
    links: [own, invited],
    error: failure,
  } = await send("games", { ...people, ...game }, "token", { withinMs: 60_000 }).catch((error) =>
    error.keys?.some((/** @type {string} */ key) => key.startsWith("players")) ? Promise.reject(error) : reword(error),
  );
  const lacking = / cannot play /.test(failure ?? "") && terms.variant !== "standard";
  if (lacking) throw new Error(words.lacksVariant(engine, words.variants[terms.variant]));
  remember({ token: own.token, invitation: invited?.link });
  sessionStorage.setItem("seat", own.token);
  if (!invited) feedOf(own.token).act("ready");
  location.hash = "#/play";
}

export function newGameView() {
  setTitle(words.newGame);
  const opponent = h("select", { name: "engine" }, options([["", words.aFriend]]));
  get("engines").then((/** @type {{engines: {name: string}[]}} */ { engines }) => {
    opponent.append(h("optgroup", { label: words.engines }, options(engines.map(({ name }) => [name, name]))));
  }, complain);
  const friend = field(words.friendsName, h("input", { name: "friend", placeholder: words.friend, maxlength: 60 }));
  const name = h("input", { name: "name", placeholder: words.player, maxlength: 60 });
  const fen = h("input", { name: "fen", spellcheck: "false", autocapitalize: "none" });
  const element = form(
    words.newGame,
    words.start,
    start,
    field(words.opponent, opponent),
    h("div", "pair", field(words.yourName, blamedFor("players", words.badName, name)), friend),
    ...colorAndTimeFields(),
    variantField(),
    field(words.startPosition, fen),
    undoField(),
  );
  opponent.onchange = () => (friend.hidden = opponent.value !== "");
  return element;
}
