"""Writes results as cutechess-cli prints them."""

from collections import Counter
from collections.abc import Sequence
from math import erf, nextafter, sqrt

from arbiter.compat.figures import figures, ratio
from arbiter.compat.flags import Flag
from arbiter.rules.outcome import Ending, Outcome
from arbiter.tournament.schedule import Tie
from arbiter.tournament.scoring.tally import Tally

# This is cutechess-cli's approximation of the normal quantile. The exact one would change the last printed digit.
_Z_95 = 1.957161931656
_LOSSES = {
    Ending.TIME: "Time",
    Ending.ILLEGAL_MOVE: "Illegal",
    Ending.DISCONNECT: "Discon",
    Ending.STALL: "Stall",
    Ending.FALSE_CLAIM: "WrClaim",
}
_DRAWS = {
    Ending.STALEMATE: "DStale",
    Ending.INSUFFICIENT_MATERIAL: "DMater",
    Ending.REPETITION: "DRepet",
    Ending.FIFTY_MOVES: "DMoves",
    Ending.AGREEMENT: "DAgree",
    **dict.fromkeys((Ending.ADJUDICATION, Ending.MOVE_LIMIT, Ending.TABLEBASE), "DAdj"),
}
_COUNTED = (*_LOSSES.values(), "RegulL", "RegulW", "OtherW", *dict.fromkeys(_DRAWS.values()), "DCount", "OtherD")
_HEADINGS = {
    "Rank": "Rank", "Name": "Name", "Elo": "Elo", "Error": "+/-", "Games": "Games", "Points": "Points", "TC": "TC",
    "W": "Wins", "L": "Losses", "D": "Draws", "Score": "Score", "DScore": "Draw",
    "wW": "WWins", "wL": "WLoss.", "wD": "WDraws", "wScore": "White", "wDScore": "WDraw",
    "bW": "BWins", "bL": "BLoss.", "bD": "BDraws", "bScore": "Black", "bDScore": "BDraw",
    **{name: name for name in _COUNTED},
}  # fmt: skip
_LAYOUTS = {"Rank": ">4", "Name": "<25", "Points": ">8", "TC": ">14"}
_GROUPS = {
    "WLDStats": "W,L,D,Points,Score,wW,wL,wD,wScore,bW,bL,bD,bScore",
    "DrawStats": "DScore,DStale,DMater,DRepet,DMoves,DAdj,DAgree,OtherD",
    "Terminations": "Time,Illegal,Discon,Stall,WrClaim",
}
_FORMATS = {
    "default": "Elo,Error,Games,Score,DScore",
    "minimal": "",
    "small": "Games,Points",
    "short": "Elo,Games",
    "concise": "Elo,Error,Games",
    "with-points": "Elo,Error,Games,Points,Score,DScore",
    "wide": "Elo,Error,Games,W,L,D,Points,Score,DScore",
    "wide2": "Elo,Error,Games,W,L,D,Points,Score,DScore,wScore,bScore",
    "wide3": "TC,Elo,Error,Games,WLDStats,DrawStats,Terminations",
    "per-color": "Elo,Error,Games,W,L,D,Points,wW,wL,wD,bW,bL,bD",
    "ordo": "Elo,Points,Games,Score",
    "term": "Elo,Error,Games,Score,Terminations",
    "draws": "Elo,Error,Games,W,L,D,Points,Score,DrawStats",
}


class PlayerResults:
    """One player's results."""

    def __init__(self, control: str) -> None:
        self.control = control
        self.as_white, self.as_black = Tally(), Tally()
        self.reasons: Counter[str] = Counter()  # This counts games by the words that are printed for their ending.
        self.columns: Counter[str] = Counter()  # This counts games by the table's column for their ending.

    @property
    def total(self) -> Tally:
        return self.as_white + self.as_black

    def add(self, side: bool, outcome: Outcome, reason: str) -> None:
        forfeit = _LOSSES.get(outcome.ending)
        if outcome.winner is None:
            half_points, column = 1, forfeit or _DRAWS.get(outcome.ending, "OtherD")
        elif outcome.winner == side:
            half_points, column, reason = 2, "OtherW" if forfeit else "RegulW", f"Win: {reason}"
        else:
            half_points, column, reason = 0, forfeit or "RegulL", f"Loss: {reason}"
        (self.as_white if side else self.as_black).add(half_points)
        self.columns[column] += 1
        self.reasons[reason] += 1


def table_columns(flag: Flag) -> list[str]:
    text = flag.text().replace(" ", "")
    text = f"Rank,Name,{_FORMATS[text]}" if text in _FORMATS else text
    columns = [column for name in text.split(",") if name for column in _GROUPS.get(name, name).split(",")]
    for column in columns:
        if column not in _HEADINGS:
            raise flag.error(f'the column "{column}" is not supported; see -resultformat help')
    return columns


def formats_help() -> str:
    lines = ["Formats:", *(f"  {name:<14}Rank,Name,{columns}".rstrip(",") for name, columns in _FORMATS.items())]
    lines += ["Groups of columns:", *(f"  {name:<14}{columns}" for name, columns in _GROUPS.items())]
    return "\n".join([*lines, "Columns:", f"  {' '.join(_HEADINGS)}", ""])


def tally_text(tally: Tally) -> str:
    share = _fixed(ratio(tally.points, tally.games), 3)
    return f"{tally.wins} - {tally.losses} - {tally.draws}  [{share}] {tally.games}"


def match_text(name: str, results: PlayerResults) -> str:
    wins, draws, losses = results.total.wdl
    rows = {
        f"{name} playing White": results.as_white,
        f"{name} playing Black": results.as_black,
        "White vs Black": results.as_white + results.as_black.flipped(),
    }
    lines = [f"...      {title}: {tally_text(row)}" for title, row in rows.items() if row.games]
    elo, los = figures((losses, draws, wins), _Z_95), 50 + 50 * erf(ratio(wins - losses, sqrt(2 * (wins + losses))))
    ratings = f"{elo.elo + 0:.1f} +/- {elo.elo_margin:.1f}, LOS: {los:.1f} %"  # Adding 0 turns -0.0 into 0.0.
    return "\n".join([*lines, f"Elo difference: {ratings}, DrawRatio: {_percent(draws, results.total.games)} %"])


def table_text(names: Sequence[str], results: Sequence[PlayerResults], columns: Sequence[str], challengers: int) -> str:
    """Return the ranking. A gauntlet's challengers come first, and of equal players the one listed later does."""

    def place(player: int) -> tuple[float, int]:
        total = results[player].total
        return -1 if player < challengers else 1 - total.points / total.games if total.games else 2, -player

    ranked = enumerate(sorted(range(len(names)), key=place), start=0 if challengers else 1)
    rows = [
        _HEADINGS,
        *(_cells(results[player]) | {"Rank": str(rank), "Name": names[player]} for rank, player in ranked),
    ]
    return "".join("".join(f"{row[name]:{_LAYOUTS.get(name, '>7')}} " for name in columns) + "\n" for row in rows)


def bracket_text(names: Sequence[str], rounds: list[list[Tie]]) -> str:
    """Draw a knockout as a tree that grows to the right, with each winner between the two players that met."""
    field = ["bye" if player is None else names[player] for tie in rounds[0] for player in (tie.first, tie.second)]
    lines = "\n\n".join(field).split("\n")
    for depth, ties in enumerate(rounds, start=1):
        for place, tie in enumerate(ties):
            winner = "..." if tie.winner is None else names[tie.winner]
            points = f" ({tie.points[0]:g}-{tie.points[1]:g})" if any(tie.points) else ""
            lines[(2 * place + 1) * 2**depth - 1] += "\t\t" * depth + winner + points
    return "\n".join(lines)


def _cells(results: PlayerResults) -> dict[str, str]:
    total = results.total
    elo = figures(total.wdl[::-1], _Z_95)
    cells = {name: str(results.columns[name]) for name in _COUNTED}
    cells |= {"Elo": f"{elo.elo + 0:.0f}", "Error": f"{elo.elo_margin:.0f}", "Games": str(total.games)}
    cells |= {"Points": f"{total.points:.1f}", "TC": results.control}
    for prefix, tally in (("", total), ("w", results.as_white), ("b", results.as_black)):
        cells |= {f"{prefix}W": str(tally.wins), f"{prefix}L": str(tally.losses), f"{prefix}D": str(tally.draws)}
        cells[f"{prefix}Score"] = f"{_percent(tally.points, tally.games)}%"
        cells[f"{prefix}DScore"] = f"{_percent(tally.draws, tally.games)}%"
    return cells


def _percent(part: float, whole: int) -> str:
    return _fixed(ratio(part, whole) * 100, 1)


def _fixed(value: float, decimals: int) -> str:
    """Format a number as Qt does, which rounds an exact half up, where Python rounds it to even."""
    is_half = value * 2 ** (decimals + 1) % 2 == 1
    return f"{nextafter(value, 2 * value) if is_half else value:.{decimals}f}"
