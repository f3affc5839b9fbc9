// Tells the player of their move, whatever the view: in the tab's title, by a sound, and by a link to the game.

import { button, fixture, h, icon, render, setTitleAlert } from "./dom.js";
import { activeFeeds, linkTo, own } from "./my-seats.js";
import { gameName, seatNews } from "./seat-feed.js";
import { words } from "./words.js";

/** @import { SeatFeed } from "./seat-feed.js" */

/** @type {WeakMap<SeatFeed, string>} The turn for which each seat has last sounded. */
const sounded = new WeakMap();
let openedGame = "";
/** @type {AudioContext | undefined} */
let audio;

const soundIsOn = () => localStorage.getItem("sound") !== "off";

/** A browser allows sound only after a click or a key. */
function allowSound() {
  if (soundIsOn()) (audio ??= new AudioContext()).resume();
}

export function sound() {
  if (!soundIsOn() || audio?.state !== "running") return;
  const [tone, volume] = [new OscillatorNode(audio, { frequency: 660 }), new GainNode(audio)];
  volume.gain.setValueAtTime(0.2, audio.currentTime).exponentialRampToValueAtTime(0.001, audio.currentTime + 0.2);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.2);
}

export function soundSwitch() {
  const draw = () => {
    element.setAttribute("aria-pressed", String(soundIsOn()));
    element.replaceChildren(icon(soundIsOn() ? "sound" : "mute"));
  };
  const toggle = () => {
    localStorage.setItem("sound", soundIsOn() ? "off" : "on");
    allowSound();
    draw();
  };
  const element = button("", toggle, { class: "quiet", title: words.sound, "aria-label": words.sound });
  draw();
  return element;
}

/** @param {SeatFeed} feed */
export function turnText({ state, awaited }) {
  if (state?.phase === "playing") return awaited ? words.yourMove : words.opponentsMove;
  return state?.ready ? words.waitingForOpponent : words.gameIsSet;
}

/** @param {SeatFeed} feed */
function reminder(feed) {
  const { white = "", black = "" } = feed.state?.game ?? {};
  const look = { class: feed.awaited && "awaited", href: linkTo(feed) };
  return h("a", look, h("strong", {}, turnText(feed)), h("span", {}, words.versus(white, black)));
}

/** Each of a member's games opens once, so that they can still look at the lobby. A game in play is never left. */
function openMembersGame() {
  const feed = own.lobby?.seat;
  const key = feed?.underWay ? `${gameName(feed.state?.game)} ${feed.state?.phase}` : "";
  const isPlayingAnother = location.hash === "#/play" && own.seat?.state?.phase === "playing";
  if (feed && key && key !== openedGame && !isPlayingAnother) location.hash = feed.path;
  openedGame = key;
}

export function drawAttention() {
  const feeds = activeFeeds();
  const awaited = feeds.filter((feed) => feed.awaited);
  for (const feed of awaited) {
    const turn = `${gameName(feed.state?.game)} ${feed.state?.game?.ply} ${feed.state?.phase}`;
    if (sounded.get(feed) !== turn) sound();
    sounded.set(feed, turn);
  }
  setTitleAlert(awaited.length ? turnText(awaited[0]) : "");
  // Above a board, the links would push it about. There the mark beside "My games" has to do.
  const isUrgent = (/** @type {SeatFeed} */ { awaited, state }) =>
    awaited || state?.ready || state?.phase === "playing";
  const elsewhere = feeds.filter((feed) => isUrgent(feed) && linkTo(feed) !== location.hash);
  render(fixture("#reminders"), !document.querySelector(".own-game") && elsewhere.map(reminder));
  fixture("nav").classList.toggle(
    "awaited",
    elsewhere.some((feed) => feed.awaited),
  );
}

export function watchTurns() {
  for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, allowSound, true);
  seatNews.addEventListener("change", () => {
    openMembersGame();
    drawAttention();
  });
}
