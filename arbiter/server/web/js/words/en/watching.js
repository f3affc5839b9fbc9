// The words of the frame of the page, and of matches and their games.

/** @typedef {(...parts: string[]) => string} Phrase */

export const watching = {
  pieceLetters: "KQRBN",
  white: "White",
  black: "Black",
  pieces: { queen: "Queen", rook: "Rook", bishop: "Bishop", knight: "Knight" },

  unreachable: "The server cannot be reached.",
  reconnecting: "The connection is lost. Trying again…",
  runOver: "The run has ended. Run it again with --watch to look through its games.",
  runStopped: "The run was stopped before its end. Run it again to go on.",
  badToken: "This link or token is not valid here.",
  notFound: "There is nothing at this address.",
  signIn: "Sign in",
  signOut: "Sign out",
  signInHint: "Open the link that the arbiter printed, or paste a token from its data folder.",
  token: "Token",

  matches: "Matches",
  underWay: "In the queue",
  ended: "Ended",
  noMatches: "No matches yet",
  noMatchesHint: "Matches appear here as soon as they are submitted.",
  showMore: "Show more",
  states: {
    queued: "Queued",
    running: "Running",
    paused: "Paused",
    finished: "Finished",
    cancelled: "Cancelled",
    failed: "Failed",
  },
  formats: { "round-robin": "Round robin", gauntlet: "Gauntlet", knockout: "Knockout", swiss: "Swiss", pyramid: "Pyramid" },
  /** @type {Phrase} */
  versus: (first, second) => `${first} against ${second}`,
  /** @type {Phrase} */
  playerCount: (count) => `${count} players`,
  /** @type {Phrase} */
  progress: (done, all) => `${done} of ${all} ${all === "1" ? "game" : "games"}`,
  /** @type {Phrase} */
  timeLeft: (time) => `${time} left`,
  /** @type {Phrase} */
  about: (count) => `about ${count}`,
  passed: "Passed",
  notPassed: "Not passed",
  pause: "Pause",
  resume: "Resume",
  cancel: "Cancel",
  cancelMatch: "Cancel the match",
  /** @type {Phrase} */
  cancelQuestion: (name) => `Cancel “${name}”? Its finished games are kept.`,
  hasEnded: "This match has already ended.",
  goBack: "Go back",
  submit: "Submit",
  submitMatch: "Submit a match",
  config: "Config (TOML)",
  configFile: "Or read it from a file",
  folder: "Folder for relative paths, on the daemon's machine (optional)",
  editedByHand: "The config is sent as you have written it.",
  useFields: "Back to the fields",
  matchName: "Name (optional)",
  engine: "Engine",
  addEngine: "Add an engine",
  removeEngine: "Remove this engine",
  format: "Format",
  gamesPerPairing: "Games for each pairing",
  gamesAtOnce: "Games at once",
  timeLimit: "Time control",
  minutesAndSeconds: "Minutes + seconds",
  openingBook: "Opening book, a file in the daemon's folder “files” (optional)",
  useSprt: "SPRT: play until it is clear whether the first engine is stronger",
  /** @type {Phrase} */
  eloUnder: (hypothesis) => `Normalized Elo under ${hypothesis}`,
  problems: {
    name: "This name cannot be used.",
    time: "Write the time as minutes + seconds, such as 10 + 5.",
    book: "The daemon has no opening book of this name that it can read.",
    sprt: "The Elo under H1 must be greater than the Elo under H0.",
  },
  /** @type {Record<string, string | undefined>} By the code of a refusal that concerns no field. */
  formRefusals: { "too-large": "This is more text than the daemon takes." },

  overview: "Overview",
  games: "Games",
  boards: "All boards",
  /** @type {Phrase} */
  moreBoards: (count) => `Not shown: ${count}`,
  live: "Live",
  seats: "Seats",
  takeSeat: "Play here",
  standings: "Standings",
  crosstable: "Crosstable",
  bracket: "Bracket",
  /** @type {Phrase} */
  round: (count) => `Round ${count}`,
  final: "Final",
  bye: "Bye",
  /** @type {Record<string, string | undefined>} */
  deciders: {
    tiebreaks: "By tie-break",
    "extra-games": "By extra games",
    armageddon: "By Armageddon",
    seed: "By seed",
  },
  /** @type {Phrase} */
  withoutPlayOff: (count) => `This table leaves out ${count} play-off ${count === "1" ? "game" : "games"}.`,
  caution: "Caution",
  warning: "Warning",
  /** @type {Record<string, ((caution: Caution, results: Results) => string) | undefined>} The server's own are English. */
  cautions: {},
  winner: "Winner",
  player: "Player",
  points: "Points",
  won: "Won",
  drawn: "Drawn",
  lost: "Lost",
  score: "Score",
  /** @type {Record<string, string | undefined>} */
  tiebreaks: { "direct-encounter": "Direct", "sonneborn-berger": "SB", buchholz: "Buchholz" },
  /** @type {Phrase} */
  scoreOf: (name) => `Score of ${name}`,
  /** @type {Phrase} */
  record: (won, drawn, lost) => `${won} won, ${drawn} drawn, ${lost} lost`,
  superiority: "Likelihood of superiority",
  pairs: "Pairs",
  tooFewGames: "too few games",
  orMore: "or more",
  orLess: "or less",
  /** @type {Phrase} */
  accepted: (hypothesis) => `${hypothesis} accepted`,
  noVerdict: "no verdict yet",
  endedWithoutVerdict: "ended with no verdict",
  llrChart: "LLR between its bounds",
  eloChart: "Elo with its 95% interval",
  /** @type {Phrase} */
  afterGames: (count) => `after ${count} games`,
  tune: {
    parameters: "Parameters",
    parameter: "Parameter",
    course: "Course over the games",
    start: "Start",
    now: "Now",
    range: "Range",
    options: "For an SPRT against the start",
    /** @type {Phrase} */
    iterations: (done, planned) => `After ${done} of ${planned} iterations.`,
    /** @type {Phrase} */
    onlyMostMoved: (count) => `Only the ${count} parameters that moved most are listed.`,
  },
  howGamesEnded: "How the games ended",
  /** @type {Phrase} */
  forfeits: (name) => `Forfeits by ${name}`,
  engineTable: {
    title: "Speed and time",
    ratio: "Ratio",
    nps: "Nodes/s",
    depth: "Depth",
    move_time_s: "Time/move",
    lowest_clock_s: "Lowest clock",
    forfeits: "Forfeits",
  },

  result: "Result",
  ending: "Ending",
  moves: "Moves",
  any: "Any",
  forfeited: "Forfeited",
  noResult: "No result",
  noGames: "No finished game fits.",
  /** @type {Phrase} */
  gameCount: (count) => `${count} ${count === "1" ? "game" : "games"}`,
  newer: "Newer",
  older: "Older",
  allPgn: "All as PGN",
  /** @type {Phrase} */
  game: (count) => `Game ${count}`,
  gameDropped: "This game was broken off.",
  steps: {
    first: "Start (Home)",
    back: "Back (←)",
    forward: "Forward (→)",
    last: "End (End)",
    flip: "Flip the board (F)",
  },
  /** @type {Phrase} */
  board: (fen) => `Chessboard: ${fen}`,
  noMoves: "No moves yet",
  evaluation: "Evaluation",
  /** @type {Phrase} */
  depth: (count) => `depth ${count}`,
  book: "Book move",
  incident: "Incident",
  cause: "Cause",
  position: "Position",
  clocks: "Clocks",
  spent: "Spent on the move",
  exitStatus: "Exit status",
  traffic: "The last lines to and from the engine",
  stderr: "Standard error",

  /** @type {Phrase} */
  wins: (side) => `${side} wins.`,
  /** @type {Phrase} */
  drawnBy: (cause) => `Draw by ${cause.toLowerCase().replace(/^fifty/, "the fifty")}.`,
  cannotMate: "It is a draw, as the opponent cannot mate.",
  endings: {
    checkmate: "Checkmate",
    resignation: "Resignation",
    time: "Time forfeit",
    "illegal-move": "Illegal move",
    "false-claim": "False claim",
    disconnect: "Disconnect",
    stall: "Stall",
    stalemate: "Stalemate",
    repetition: "Repetition",
    "fifty-moves": "Fifty-move rule",
    "insufficient-material": "Insufficient material",
    "dead-position": "Dead position",
    agreement: "Agreement",
    adjudication: "Adjudication",
    "move-limit": "Move limit",
    tablebase: "Tablebase",
    aborted: "Aborted",
  },
  /** @type {Record<string, Phrase | undefined>} */
  faults: {
    resignation: (side) => `${side} resigned`,
    time: (side) => `${side} ran out of time`,
    "illegal-move": (side) => `${side} made an illegal move`,
    "false-claim": (side) => `${side} made a false claim`,
    disconnect: (side) => `${side} disconnected`,
    stall: (side) => `${side} stopped answering`,
  },
};
