"""The ratings of a rating list: the model of `ratings.py`, with anchors and White's advantage, for many games.

White's expected score is the logistic function of White's rating, plus the advantage, less Black's rating. The ratings
are those at which every player's expected points equal the real ones. Newton's method finds them, and the matrix of its
steps is the Laplacian of the graph of games. All values here are in logits; the caller chooses the scale of Elo.

Such ratings exist only within a *group*: players of whom each took points from each other, directly or through a chain.
Anchors have known differences, so they all belong to one group. Games between groups were all won by one side, and take
no part in the fit. A player who is in no group gets a bound, from the games against one.

These modules import numpy, so only `arbiter ratings` imports them.
"""
