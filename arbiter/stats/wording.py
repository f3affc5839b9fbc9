"""How the honest figures are worded for people."""

TOO_FEW_GAMES = "too few games"


def interval_text(low: float | None, high: float | None, digits: int = 2) -> str:
    """Word an interval, in which None is an end that the games do not bound."""
    if low is None:
        return "any value" if high is None else f"{high:+z.{digits}f} or less"
    return f"{low:+z.{digits}f} " + ("or more" if high is None else f"to {high:+z.{digits}f}")


def estimate_text(value: float, low: float | None, high: float | None, *, brief: bool = False) -> tuple[str, str]:
    """Word an estimate, and what goes beside it. The margin is the longer side of the interval, so it holds too.

    With an open end, the estimate is left out, as it may rest on nothing but the 0.001 that stands for a count of 0.
    """
    digits = 1 if brief else 2
    if low is None or high is None:
        return interval_text(low, high, digits), "(95%)"
    margin = max(value - low, high - value)
    beside = f"± {margin:.1f}" if brief else f"+/- {margin:.2f} (95%: {interval_text(low, high)})"
    return f"{value:+z.{digits}f}", beside


def chance_text(chance: float, digits: int = 2) -> str:
    """Word a chance as a percentage, without rounding it to a certainty."""
    least = 10 ** -(digits + 2)
    if chance < least:
        return f"<{least:.{digits}%}"
    return f">{1 - least:.{digits}%}" if chance > 1 - least else f"{chance:.{digits}%}"
