"""A player's `git` table."""

import re
from collections.abc import Iterator
from typing import Annotated

from arbiter.config.tables.table import ConfigTable, Mistake, doc, line_doc, path_doc

WORKING_TREE = "."


class GitSource(ConfigTable, frozen=True):
    """An engine that is built from a git repository, in place of a command."""

    repo: Annotated[str | None, path_doc("The repository's folder; by default the one that holds the config.")] = None
    ref: Annotated[str, line_doc('A branch, tag or commit, or "." for the working tree.', min_length=1)] = "HEAD"
    build: Annotated[
        str | None, line_doc("A shell command that writes the engine to {exe}; by default make EXE={exe}, or Cargo.")
    ] = None
    bench: Annotated[bool, doc("If the commit's message has Bench: N, the engine's bench must give N.")] = True
    commit: Annotated[str | None, line_doc("Set by the run: the commit that ref named when it began.")] = None
    changes: Annotated[str | None, line_doc("Set by the run: the digest of the uncommitted changes.")] = None

    @property
    def version(self) -> str:
        """The short name of the source, once `commit` is set."""
        return (self.commit or "")[:10] + (f"+{self.changes[:8]}" if self.changes else "")

    @property
    def title(self) -> str:
        """The source in words, once `commit` is set."""
        if self.ref == WORKING_TREE:
            return f"{self.version} (working tree{', with uncommitted changes' if self.changes else ''})"
        return self.version if (self.commit or "").startswith(self.ref) else f"{self.version} ({self.ref})"

    def mistakes(self) -> Iterator[Mistake]:
        if self.build is not None and not self.build.strip():
            yield Mistake("build", "it is empty; write a command, or leave it out")
        if self.commit is not None and not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", self.commit):
            yield Mistake("commit", "the run sets it; name the commit in ref")
        if self.changes is not None and not (self.commit and re.fullmatch(r"[0-9a-f]{16}", self.changes)):
            yield Mistake("changes", 'the run sets it; for uncommitted changes, write ref = "."')
