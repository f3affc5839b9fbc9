"""Decides whether a side can still give mate if both sides cooperate, and so whether a position is dead (rule 13).

Start at verdict.py, which combines four proofs that a side cannot mate: by material (mate_conditions.py), by reach
(reach.py and reach_prover.py), by a search over regions (region_search.py), and by a search over positions (search.py,
or exhaustive_search.py for both sides at once).
The prefilter and the heuristics only choose what is looked at, so they cannot make a verdict wrong.
docs/internals/dead-positions.md gives the whole argument.

Throughout, the *winner* is the side of which we ask whether it can mate, and the *loser* is the other side. A *flight*
is a square next to the loser's king. A list or pair that is indexed by colour has Black first, because `chess.BLACK` is
False.
"""
