"""The lobby, where members and guests find games. It knows no transport: HTTP and ICS only translate.

A protocol finds its client's `Person` in `Lobby.people`, opens a `Lobby.visit` while the client is there, and calls the
other methods of `Lobby`. Calls raise `Rejected`; `views.py` has what they return, and `events.py` what a visit hears.
"""
