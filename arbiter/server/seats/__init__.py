"""The seat service. A seat is one player of one match who connects from outside: a person, or a remote engine.

Nothing here knows how a client is connected. Actions come in as values, and views and `Rejected` errors go out. The
HTTP routes and the TCP greeting only translate, and so should any other protocol.
"""
