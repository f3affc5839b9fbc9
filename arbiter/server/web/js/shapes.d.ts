// What the API sends, as far as the page reads it. See docs/reference/api.md and playing-api.md.

type Color = "white" | "black";
type Ending = keyof typeof import("./words/en.js").en.endings;
type MatchState = "queued" | "running" | "paused" | "finished" | "cancelled" | "failed";

interface Session { role: "spectator" | "submitter" | "admin" | "seat" | "member"; read_only: boolean }
interface SeatLink { player: string; kind: "human" | "remote"; token: string; link: string }

interface Match {
  id: number; name: string; state: MatchState; format: "round-robin" | "gauntlet" | "knockout" | "swiss" | "pyramid";
  players: string[]; seats: string[]; games: number; scheduled: number; playing: number; time_left_s: number | null;
  open_ended: boolean; expected_games: number | null; submitted_by: string; error: string | null; passed: boolean | null;
}
interface MatchDetails extends Match {
  report: Results | null; expectations: { passed: boolean; message: string }[]; warnings: string[];
}

interface Score { points: number; wins: number; draws: number; losses: number }
interface Standing extends Score {
  rank: number; name: string; games: number; byes: number; tiebreaks: Record<string, number>;
  rating: { elo: number; honest_elo95: number } | null;
}
interface Tie { first: string; second: string | null; points: number[]; winner: string | null; decided_by: string | null }
interface Statistics {
  kind: "penta" | "wdl"; p0: number; p1: number; p2: number; p3: number; p4: number;
  wins: number; draws: number; losses: number; elo: number | null; nelo: number; honest_los: number | null;
  honest_elo_lo: number | null; honest_elo_hi: number | null; honest_nelo_lo: number | null; honest_nelo_hi: number | null;
}
interface Sprt { elo0: number; elo1: number; llr: number; lower: number; upper: number; verdict: "H0" | "H1" | null }
interface EngineRow {
  name: string; id: string; nps: number | null; depth: number | null; move_time_s: number | null;
  lowest_clock_s: number | null; forfeits: number;
}
interface TunedParameter {
  name: string; start: number; min: number; max: number; c_end: number; value: number; exact: number; course: number[];
}
interface Tune { iterations: number; planned_iterations: number; course_games: number[]; parameters: TunedParameter[] }
interface Results {
  engines?: EngineRow[]; engine_ratios?: { nps: number | null; depth: number | null; move_time: number | null } | null;
  players: string[]; games: number; standings: Standing[]; winner: string | null; bracket: Tie[][];
  crosstable: Record<string, Record<string, Score>>; endings: Record<Ending, number>;
  forfeits: Record<string, Record<Ending, number>>; statistics: Statistics | null; sprt: Sprt | null;
  playoff_games: number; decided_by?: string | null; cautions?: Caution[]; tune?: Tune | null;
  amendments?: { time: string; message: string }[];
}
interface Caution { kind: string; message: string; players: string[] }
interface Course {
  points: { games: number; elo: number; honest_elo_lo: number | null; honest_elo_hi: number | null; llr: number | null }[];
  lower: number | null; upper: number | null;
}

interface Move {
  ply: number; uci: string; san: string; fen: string; spent_ms: number | null; clock_ms: number | null;
  score: { cp: number | null; mate: number | null } | null; depth: number | null; pv: string | null;
}
interface Clocks {
  white_ms: number | null; black_ms: number | null; running: Color | null; delay_ms?: number; hourglass?: boolean;
}
interface Board {
  match: number; id: string; number: number; white: string; black: string; ply: number; turn: Color; fen: string;
  clocks: Clocks; moves: Move[];
}
interface Outcome { result: string; ending: Ending; winner: Color | null; culprit: Color | null; reason: string }
interface Incident {
  player: string; cause: string; fen: string; white_clock_ms: number | null; black_clock_ms: number | null;
  spent_ms: number | null; traffic: string[]; stderr: string; exit_status: number | null;
  answer: string; late_ms: number | null;
}
interface Game extends Board {
  start_fen: string; variant: string; controls: Record<Color, string>; outcome: Outcome | null;
  incident: Incident | null; warnings: { player: string; message: string }[];
}
interface GameEntry {
  match: number; id: string; number: number; white: string; black: string; result: string; ending: Ending;
  forfeited_by: Color | null; plies: number;
}
interface GamePage { total: number; next: number | null; games: GameEntry[] }
interface RunEnd { match: MatchDetails; history: Course; games: GamePage; game: Game | null }

interface Choice { uci: string; san: string }
interface Seat {
  version: number; match: number; match_state: MatchState; player: string; kind: "human" | "remote";
  phase: "idle" | "waiting" | "playing" | "over"; color: Color | null; ready: boolean; connected: boolean;
  opponent_ready: boolean; opponent_away: boolean; allow_undo: boolean; game: Game | null; legal_moves: Choice[];
  provisional: (Choice & { fen: string }) | null; offer: Color | null; offer_held: boolean; can_claim: boolean;
  claiming_moves: Choice[]; previous: Outcome | null; can_abort: boolean; waits_for_slot: boolean;
  previous_game: Game | null; previous_color: Color | null;
  failure: "engine-start" | "engine-variant" | "broken-off" | null;
}

interface Terms { time: string; color: Color | "lot"; allow_undo: boolean; variant: string }
interface Proposal { number: number; by: string; to: string | null; terms: Terms; rematch: boolean }
interface Person { name: string; kind: "member" | "guest"; game: number | null }
interface Member { name: string; kind: "member" | "guest"; online: boolean; revoked: boolean }
interface ListedGame { number: number; white: string; black: string; base_s: number; increment_s: number; variant: string }
interface Lobby {
  you: Person; online: Person[]; engines: { name: string }[]; seeks: Proposal[]; challenges: Proposal[];
  games: ListedGame[]; rematch: string | null;
}
interface PastGame {
  id: number; white: string; black: string; color: Color; time: string; result: string; started_ms: number;
  variant: string;
}
