"""The ICS port. It only translates between `arbiter.protocol.ics` and the lobby."""
