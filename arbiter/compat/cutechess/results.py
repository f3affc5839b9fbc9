"""cutechess-cli's tables."""

from collections import Counter
from collections.abc import Sequence
from math import erf, nextafter, sqrt

from arbiter.compat.figures import figures, ratio
from arbiter.compat.flags import Flag
from arbiter.rules.outcome import Ending, Outcome
from arbiter.tournament.schedule import Tie

_Z_95 = 1.957161931656  # Its approximation of the normal quantile; the exact one would change the last digit.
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


class Card:
    """One player's results."""

    def __init__(self, control: str) -> None:
        self.control = control
        self.as_white, self.as_black = [0, 0, 0], [0, 0, 0]  # Losses, draws and wins.
        self.reasons: Counter[str] = Counter()
        self.kinds: Counter[str] = Counter()

    @property
    def counts(self) -> list[int]:
        return [white + black for white, black in zip(self.as_white, self.as_black, strict=True)]

    def add(self, side: bool, outcome: Outcome, reason: str) -> None:
        forfeit = _LOSSES.get(outcome.ending)
        if outcome.winner is None:
            half_points, kind = 1, forfeit or _DRAWS.get(outcome.ending, "OtherD")
        elif outcome.winner == side:
            half_points, kind, reason = 2, "OtherW" if forfeit else "RegulW", f"Win: {reason}"
        else:
            half_points, kind, reason = 0, forfeit or "RegulL", f"Loss: {reason}"
        (self.as_white if side else self.as_black)[half_points] += 1
        self.kinds[kind] += 1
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


def tally_text(counts: Sequence[int]) -> str:
    losses, draws, wins = counts
    return f"{wins} - {losses} - {draws}  [{_fixed(ratio(wins + draws / 2, sum(counts)), 3)}] {sum(counts)}"


def match_text(name: str, card: Card) -> str:
    losses, draws, wins = counts = card.counts
    by_colour = [white + black for white, black in zip(card.as_white, card.as_black[::-1], strict=True)]
    rows = {f"{name} playing White": card.as_white, f"{name} playing Black": card.as_black, "White vs Black": by_colour}
    lines = [f"...      {title}: {tally_text(row)}" for title, row in rows.items() if any(row)]
    elo, los = figures(counts, _Z_95), 50 + 50 * erf(ratio(wins - losses, sqrt(2 * (wins + losses))))
    ratings = f"{elo.elo + 0:.1f} +/- {elo.elo_margin:.1f}, LOS: {los:.1f} %"
    return "\n".join([*lines, f"Elo difference: {ratings}, DrawRatio: {_percent(draws, sum(counts))} %"])


def table_text(names: Sequence[str], cards: Sequence[Card], columns: Sequence[str], challengers: int) -> str:
    """A gauntlet's challengers come first. Of equals, the one listed later does."""

    def place(player: int) -> tuple[float, int]:
        counts = cards[player].counts
        return -1 if player < challengers else 1 - figures(counts).score if any(counts) else 2, -player

    ranked = enumerate(sorted(range(len(names)), key=place), start=0 if challengers else 1)
    rows = [_HEADINGS, *(_cells(cards[player]) | {"Rank": str(rank), "Name": names[player]} for rank, player in ranked)]
    return "".join("".join(f"{row[name]:{_LAYOUTS.get(name, '>7')}} " for name in columns) + "\n" for row in rows)


def bracket_text(names: Sequence[str], rounds: list[list[Tie]]) -> str:
    """A tree that grows to the right, with each winner between the two that met."""
    field = ["bye" if player is None else names[player] for tie in rounds[0] for player in (tie.first, tie.second)]
    lines = "\n\n".join(field).split("\n")
    for depth, ties in enumerate(rounds, start=1):
        for place, tie in enumerate(ties):
            winner = "..." if tie.winner is None else names[tie.winner]
            points = f" ({tie.points[0]:g}-{tie.points[1]:g})" if any(tie.points) else ""
            lines[(2 * place + 1) * 2**depth - 1] += "\t\t" * depth + winner + points
    return "\n".join(lines)


def _cells(card: Card) -> dict[str, str]:
    counts = card.counts
    elo = figures(counts, _Z_95)
    cells = {name: str(card.kinds[name]) for name in _COUNTED}
    cells |= {"Elo": f"{elo.elo + 0:.0f}", "Error": f"{elo.elo_margin:.0f}", "Games": str(sum(counts))}
    cells |= {"Points": f"{counts[2] + counts[1] / 2:.1f}", "TC": card.control}
    for prefix, (losses, draws, wins) in (("", counts), ("w", card.as_white), ("b", card.as_black)):
        games = losses + draws + wins
        cells |= {f"{prefix}W": str(wins), f"{prefix}L": str(losses), f"{prefix}D": str(draws)}
        cells[f"{prefix}Score"] = f"{_percent(wins + draws / 2, games)}%"
        cells[f"{prefix}DScore"] = f"{_percent(draws, games)}%"
    return cells


def _percent(part: float, whole: int) -> str:
    return _fixed(ratio(part, whole) * 100, 1)


def _fixed(value: float, decimals: int) -> str:
    """Qt rounds an exact half up, where Python rounds it to even."""
    is_half = value * 2 ** (decimals + 1) % 2 == 1
    return f"{nextafter(value, 2 * value) if is_half else value:.{decimals}f}"
