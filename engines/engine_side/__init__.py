"""The engine's side of UCI and XBoard, without I/O. The built-in engine and the GUI bridge both stand on it.

A *controller* is the program at the other end: a GUI, or a match runner such as this one. Its lines go into a
`ProtocolSwitch`, and come out as the events of `events.py`, which are the same for both protocols. The *caller* acts on
each event and answers through the methods of an `EngineSide`, which turns the answers into lines. The side keeps the
state of the conversation: the position, the clocks and the request that is still to be answered.

Events come from a generator, and the state moves on only when the next one is taken. So the caller must finish with
one event before it takes the next, and take them all before it passes in another line. That lets one implementation
serve both a caller that blocks and one that awaits. Nothing here may import trio, which would slow an engine's start.
"""
