"""The games under way as the lobby shows them, each at a numbered table, and what their players and watchers hear."""
