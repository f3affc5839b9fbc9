"""Internal: everything that imitates cutechess-cli or fastchess, which we call the peers.

There are two uses. The stand-ins, `arbiter-cutechess` and `arbiter-fastchess`, translate a peer's flags into a config
and print what the peer would. And a config's `like` keys select single parts, which `imitations` lists.
"""
