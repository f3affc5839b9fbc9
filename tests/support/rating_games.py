"""Games for rating lists."""


def game(white, black, result, moves="1. e4", **tags):
    tags = {"Event": "Test", "White": white, "Black": black, "Result": result, **tags}
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves} {result}\n\n"


def meeting(white, black, wins, draws, losses, **tags):
    """Write games that have no moves, so that none is taken for a replay of another."""
    results = ["1-0"] * wins + ["1/2-1/2"] * draws + ["0-1"] * losses
    return "".join(game(white, black, result, "", **tags) for result in results)


def uneven_field():
    """Write 758 games of six players, who meet unequally often and with unequal colours."""
    rows = [
        *[("A", "B", 30, 45, 10), ("B", "A", 8, 25, 12), ("A", "C", 22, 15, 3), ("C", "A", 4, 20, 16)],
        *[("B", "C", 35, 50, 15), ("C", "B", 5, 10, 6), ("B", "D", 20, 14, 2), ("D", "C", 12, 40, 20)],
        *[("C", "E", 31, 22, 4), ("E", "D", 14, 33, 17), ("D", "E", 19, 24, 6), ("F", "E", 9, 30, 21)],
        *[("D", "F", 27, 17, 3), ("F", "A", 1, 9, 30), ("E", "F", 1, 1, 0)],
    ]
    return "".join(meeting(*row) for row in rows)
