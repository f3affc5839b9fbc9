"""Asking git about a repository, and copying a commit out of it. Nothing here writes to the user's repository."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from arbiter.errors import InputError

_GITLINK = "160000"  # This is the mode of a submodule in a tree.
# Git sets these for a hook, and they would turn each command toward the repository that runs the hook.
_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")


class GitFailed(InputError):
    """Git ran, and refused."""


def environment() -> dict[str, str]:
    """Return the environment for git and for builds. Without optional locks, `git status` leaves the index alone."""
    kept = {name: value for name, value in os.environ.items() if name not in _OF_A_HOOK}
    return kept | {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}


def git(folder: Path, *arguments: str, given: str = "", variables: Mapping[str, str] | None = None) -> str:
    """Run git in a folder, with `given` as its input, and return its output without the last line end."""
    try:
        done = subprocess.run(
            ["git", "-C", os.fspath(folder), *arguments],
            input=os.fsencode(given),
            capture_output=True,
            env={**environment(), **(variables or {})},
            check=False,
        )
    except OSError as error:
        raise InputError(f"cannot run git: {error.strerror}; install it to test revisions") from None
    if done.returncode:
        raise GitFailed(f"git failed in {folder}: {done.stderr.decode(errors='replace').strip()[-1000:]}")
    return done.stdout.decode("utf-8", "surrogateescape").removesuffix("\n")


def listed(folder: Path, *arguments: str) -> list[str]:
    """Run a git command that has `-z`, and return the entries of its output."""
    return git(folder, *arguments).split("\0")[:-1]


def root_of(folder: Path) -> Path:
    """Return the top of the working tree that holds a folder, or the folder of a bare repository."""
    if git(folder, "rev-parse", "--is-inside-work-tree") == "true":
        return Path(git(folder, "rev-parse", "--show-toplevel"))
    return Path(git(folder, "rev-parse", "--absolute-git-dir"))


def commit_of(repo: Path, ref: str) -> str | None:
    """Return the commit that a revision names, or None. It is sent as input, where a dash cannot begin an option."""
    if not ref or not ref.isprintable():
        return None
    # A suffix would become a part of a search such as `:/fix`, so the revision is resolved before it is peeled.
    for suffix in ("", "^{commit}"):
        answer = git(repo, "cat-file", "--batch-check=%(objectname) %(objecttype)", given=ref + suffix)
        ref, _, kind = answer.rpartition(" ")
        if kind != "tag":
            break
    return ref if kind == "commit" else None


def message_of(repo: Path, commit: str) -> str:
    return git(repo, "cat-file", "commit", commit).partition("\n\n")[2]


def check_out(repo: Path, commit: str, target: Path) -> None:
    """Write a commit and its submodules to an empty folder.

    The folder becomes a repository that borrows the objects of `repo`, because many makefiles ask git for a version.
    A clone would not do: that of a shallow repository, as CI has, lacks the commits that no branch holds.
    """
    target.mkdir(parents=True, exist_ok=True)
    own, theirs = target / ".git", _common_folder(repo)
    git(target, "init", "--quiet", *(["--object-format=sha256"] if len(commit) == 64 else []))
    (own / "objects" / "info" / "alternates").write_bytes(os.fsencode((theirs / "objects").as_posix()) + b"\n")
    (own / "HEAD").write_bytes(f"{commit}\n".encode())
    if tags := git(repo, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"):
        (own / "packed-refs").write_bytes(f"{tags}\n".encode("utf-8", "surrogateescape"))
    with suppress(FileNotFoundError):
        shutil.copyfile(theirs / "shallow", own / "shallow")
    # The user's repository writes the files, since only it has the filters, such as that of Git LFS.
    elsewhere = {"GIT_DIR": str(theirs), "GIT_WORK_TREE": str(target), "GIT_INDEX_FILE": str(own / "index")}
    plain = [word for key in ("splitIndex", "sparseCheckout", "fsmonitor") for word in ("-c", f"core.{key}=false")]
    git(target, *plain, "read-tree", commit, variables=elsewhere)
    git(target, *plain, "checkout-index", "--all", "--index", variables=elsewhere)
    for entry in listed(target, "ls-files", "-z", "--stage"):
        facts, _, path = entry.partition("\t")
        mode, pinned, _ = facts.split()
        if mode == _GITLINK:
            _check_out_submodule(repo, path, pinned, target)


def _common_folder(repo: Path) -> Path:
    return (repo / git(repo, "rev-parse", "--git-common-dir")).resolve()


def _check_out_submodule(repo: Path, path: str, commit: str, target: Path) -> None:
    """Take a submodule from the user's own copy if that has the commit, and else fetch it."""
    for copy in (repo / path, _common_folder(repo) / "modules" / path):
        if ((copy / ".git").exists() or (copy / "objects").is_dir()) and commit_of(copy, commit):
            check_out(copy, commit, target / path)
            return
    try:
        origin = git(repo, "config", "--default", str(repo), "remote.origin.url")
        git(target, "config", "--", "remote.origin.url", origin)  # A relative address counts from it.
        git(target, "--literal-pathspecs", "submodule", "update", "--init", "--recursive", "--", path)
    except GitFailed as error:
        advice = f"Fetch it in {repo}, with `git submodule update --init --recursive`."
        raise InputError(f"cannot get the submodule {path} at {commit[:10]}\n{error}\n{advice}") from None
