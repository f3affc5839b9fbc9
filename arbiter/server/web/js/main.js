// Picks the view that the address names.

import { Refusal, dismissComplaint, get, messageOf, takeToken, tokenOf } from "./api.js";
import { drawAttention, watchTurns } from "./attention.js";
import { button, fixture, h, icon, render, setTitle } from "./dom.js";
import { identify, keepPresent, own, savedSeats } from "./my-seats.js";
import { withdrawQuestion } from "./parts/controls.js";
import { seatNews } from "./seat-feed.js";
import { startWithTokens } from "./tabs.js";
import { gameView } from "./views/game.js";
import { matchView } from "./views/match.js";
import { memberView } from "./views/member.js";
import { membersView } from "./views/members.js";
import { myGamesView } from "./views/my-games.js";
import { newGameView } from "./views/new-game.js";
import { playView } from "./views/play.js";
import { queueView } from "./views/queue.js";
import { signInView } from "./views/sign-in.js";
import { submitView } from "./views/submit.js";
import { language, words } from "./words.js";

const RETRY_MS = 2000;
const main = fixture("main");
let leaving = new AbortController();

/** @type {{token: string, session: Session} | undefined} */
let known;

/** @returns {Promise<Session | null>} */
async function currentSession() {
  const token = tokenOf("token");
  if (!token) return null;
  if (known?.token !== token) known = { token, session: await get("session") };
  return known.session;
}

/** @param {Session | null} session @param {string} path @param {URLSearchParams} query @param {AbortSignal} signal */
function viewOf(session, path, query, signal) {
  const forMember = own.lobby && memberView(own.lobby, path, signal);
  if (forMember) return forMember;
  if (path === "/play" && own.seat) return playView(own.seat, session, signal);
  if (path === "/my-games" || path === "/play") return myGamesView(signal);
  if (!session) return signInView("");
  if (path === "/") return session.read_only ? matchView(session, 1, null, signal) : queueView(session, query, signal);
  if (path === "/new") return newGameView();
  if (path === "/members" && session.role === "admin") return membersView(signal);
  if (path === "/submit") return submitView(session, signal);
  const [, match, games, game] = /^\/matches\/(\d+)(\/games(?:\/([\d.]+))?)?$/.exec(path) ?? [];
  if (game) return gameView(session, Number(match), game, query.has("incident"), signal);
  if (match) return matchView(session, Number(match), games ? query : null, signal);
  return h("p", "empty", words.notFound);
}

/** @param {Session | null} session @param {string} path */
function navigation(session, path) {
  /** @param {string} to @param {string} label */
  const link = (to, label) => h("a", { href: `#${to}`, "aria-current": to === path && "page" }, label);
  const inDaemon = session !== null && !session.read_only;
  const signOut = () => {
    sessionStorage.removeItem("token");
    show();
  };
  const signOutLook = { class: "quiet sign-out", "aria-label": words.signOut };
  return [
    inDaemon && link("/", words.matches),
    own.lobby && link("/lobby", words.lobby),
    savedSeats().length > 0 && link("/my-games", words.myGames),
    own.lobby && link("/history", words.pastGames),
    inDaemon && session.role !== "spectator" && link("/new", words.newGame),
    inDaemon && session.role === "admin" && link("/members", words.members),
    inDaemon && button([icon("leave"), h("span", "minor", words.signOut)], signOut, signOutLook),
  ];
}

/** @returns {Promise<void>} */
async function show() {
  takeToken();
  withdrawQuestion();
  dismissComplaint();
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [address, query] = location.hash.slice(1).split("?");
  const path = address || "/";
  setTitle();
  /** @type {import("./api.js").Holder} Whose token is being checked. */
  let holder = "token";
  try {
    const session = await currentSession();
    holder = "seat";
    if (signal.aborted) return;
    if (await identify()) return location.replace("#/lobby");
    if (signal.aborted) return;
    if (session?.role === "seat" || session?.role === "member") return location.replace(seatLinkFromToken());
    if (!session && path === "/" && own.lobby) return location.replace("#/lobby");
    if (!session && path === "/" && tokenOf("seat")) return location.replace("#/play");
    const drawNavigation = () => render(fixture("nav"), navigation(session, path));
    drawNavigation();
    seatNews.addEventListener("change", drawNavigation, { signal });
    main.replaceChildren(viewOf(session, path, new URLSearchParams(query), signal));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (signal.aborted) return;
    if (error.status === 401) sessionStorage.removeItem(holder);
    else setTimeout(() => signal.aborted || show(), RETRY_MS);
    if (error.status === 401 && holder === "seat" && tokenOf("token") && path !== "/play") return show();
    main.replaceChildren(error.status === 401 ? signInView(words.badToken) : h("p", "empty", messageOf(error)));
  }
  drawAttention();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
}

/** A seat's or a member's token was given where a viewer's belongs. */
function seatLinkFromToken() {
  const token = tokenOf("token");
  sessionStorage.removeItem("token");
  return `#seat=${token}`;
}

document.documentElement.lang = language;
addEventListener("hashchange", show);
keepPresent();
watchTurns();
startWithTokens(show);
