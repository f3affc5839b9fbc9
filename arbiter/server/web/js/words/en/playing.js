// The words of playing a game, and of the lobby.

/** @typedef {(...parts: string[]) => string} Phrase */

export const playing = {
  newGame: "New game",
  myGame: "My game",
  opponent: "Opponent",
  aFriend: "A friend, by link",
  yourName: "Your name",
  friendsName: "Your friend's name",
  friend: "Friend",
  yourColor: "Your colour",
  byLot: "By lot",
  timeControl: "Minutes + seconds a move",
  noClock: "No clock",
  otherTime: "Other",
  allowUndo: "Allow undo: a move counts only after “Done”",
  startPosition: "Start position as FEN (optional)",
  start: "Start",
  invite: "Send your friend this link",
  copy: "Copy",
  copied: "Copied",
  ready: "Ready",
  /** @type {Phrase} */
  youPlay: (color) => `You play ${color}`,
  readyHint: "The clocks start when both players are ready.",
  waitingForOpponent: "Waiting for your opponent",
  waitingForGame: "Waiting for your next game",
  yourMove: "Your move",
  opponentsMove: "Your opponent's move",
  /** @type {Phrase} */
  confirmMove: (move) => `Confirm ${move}`,
  confirmHint: "Your clock runs until you press “Done”.",
  opponentAway: "Your opponent has lost the connection.",
  guiConnected: "A program is connected to this seat.",
  youWon: "You won",
  youLost: "You lost",
  draw: "Draw",
  typeMove: "Type a move: Nf3 or g1f3",
  move: "Move",
  promoteTo: "Promote to",
  done: "Done",
  undo: "Undo",
  offer: "Offer a draw",
  offered: "You have offered a draw.",
  offerHeld: "Your draw offer goes out with your move.",
  opponentOffers: "Your opponent offers a draw.",
  accept: "Accept",
  decline: "Decline",
  claim: "Claim a draw",
  /** @type {Phrase} */
  claimWith: (move) => `Claim a draw with ${move}`,
  resign: "Resign",
  resignQuestion: "Resign this game?",

  otherTimeHint: "Minutes + seconds, as 10 + 5, 2:30 + 1, 40/90 + 30 for every 40 moves, or hg 1 for an hourglass",
  /** @type {Phrase} */
  hourglass: (time) => `${time} hourglass`,
  /** @type {Phrase} */
  badTime: (typed) => `“${typed}” is no time control. Write minutes + seconds a move, as 10 + 5.`,
  badName: "A name has characters that are not allowed.",
  loopbackHint:
    "This link works only on this machine. For other machines, start the server with --host 0.0.0.0 and open this page by the machine's network address.",
  friendsSeat: "This is your friend's link. Your own seat is under “My games”.",
  gameIsSet: "Your game is set",
  /** @type {Phrase} */
  nextGame: (color) => `In the next game you play ${color}.`,
  offerDeclined: "Your draw offer was declined.",
  waitingForPlace: "Waiting for a free place",
  resending: "The server has not answered yet. Sending again…",
  failures: {
    "engine-start": "The engine did not start",
    "engine-variant": "The engine cannot play this variant",
    "broken-off": "The game was broken off",
  },
  /** @type {Phrase} */
  lacksVariant: (engine, variant) => `${engine} cannot play ${variant}. Choose another opponent or variant.`,
  failureHint: "The server's admin finds the cause in its log.",
  chooseAnother: "Choose another opponent or variant.",
  matchStates: {
    queued: "The match waits in the queue.",
    paused: "The match is paused.",
    finished: "The match is over.",
    cancelled: "The match was cancelled.",
    failed: "The match has failed.",
  },
  sound: "Sound",

  myGames: "My games",
  myGamesHint: "This browser remembers these links. On a shared computer, remove them before you leave.",
  noOwnGames: "This browser has no game.",
  open: "Open",
  forget: "Remove",
  forgetQuestion: "Remove it from this browser? You can then return only by its link.",

  members: "Members",
  noMembers: "Nobody has been invited yet.",
  inviteMember: "Invite a member",
  inviteButton: "Invite",
  inviteAgain: "Invite again",
  name: "Name",
  /** @type {Phrase} */
  invitationFor: (name) => `Invitation for ${name}`,
  shownOnce: "Pass these on now: they are shown only once.",
  link: "Link",
  icsPassword: "Password for a chess program (ICS)",
  offline: "Offline",
  revoke: "Revoke",
  revoked: "Revoked",
  /** @type {Phrase} */
  revokeQuestion: (name) => `Revoke ${name}? The link and the password stop working at once.`,

  lobby: "Lobby",
  /** @type {Phrase} */
  youAre: (name) => `You are ${name}`,
  playAsGuest: "Play as a guest",
  enterLobby: "Enter the lobby",
  nameRule: "2 to 17 letters from A to Z.",
  guest: "Guest",
  guestLink: "If you close this tab, come back by this link",
  termsHint: "These terms also count when you challenge a person or an engine.",
  seek: "Seek a game",
  seeks: "Seeks",
  noSeeks: "Nobody seeks a game.",
  yourSeek: "You seek a game",
  withdraw: "Withdraw",
  colorsByLot: "Colours by lot",
  withUndo: "With undo",
  online: "Online",
  nobodyOnline: "Nobody else is here.",
  playing: "Playing",
  challenge: "Challenge",
  engines: "Engines",
  play: "Play",
  /** @type {Phrase} */
  challengesYou: (name) => `${name} challenges you`,
  /** @type {Phrase} */
  wantsRematch: (name) => `${name} wants a rematch`,
  /** @type {Phrase} */
  waitingFor: (name) => `Waiting for ${name} to answer`,
  /** @type {Phrase} */
  declinedBy: (name) => `${name} has declined.`,
  waitsForSlot: "The engine has no free place. The game begins when another has ended.",
  rematch: "Rematch",
  abort: "Abort",
  gamesUnderWay: "Games under way",
  noGamesUnderWay: "Nobody is playing.",
  watch: "Watch",
  gameGone: "This game is no longer under way.",
  pastGames: "Past games",
  noPastGames: "You have not finished a game yet.",

  /** @type {Record<string, string | undefined>} The server's own messages are English. */
  refusals: {},
  /** @type {[RegExp, string][]} Why a move is illegal, found in the server's message. */
  illegalities: [],
  /** @type {[RegExp, string][]} What replaces the whole of a message that matches. */
  rewordings: [
    [
      /openings\.fen/,
      "The start position cannot be played. Give the FEN of a legal position in which the game is not over.",
    ],
    [/^you have no (offer|seek or challenge)\b/, "That game is no longer on offer."],
    [/^\d+ half-moves have been played/, "The game has moved on meanwhile, so that was not done."],
    [/^(\w+) is a \w+ already/, "$1 is here already. For a new link, revoke the old one first."],
  ],
};
