"""HTML in which a plain string is always text."""

from collections.abc import Iterable
from html import escape


class Markup(str):
    """HTML that is already escaped."""


Content = str | Iterable["Content"] | None


def tag(name: str, /, *content: Content, css: str = "", **attributes: object) -> Markup:
    """Write an element, and escape every text in it that is not Markup. `css` is its class."""
    named = ({"class": css} if css else {}) | attributes
    written = "".join(f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in named.items())
    return Markup(f"<{name}{written}>{_flat(content)}</{name}>")


def card(title: str, *content: Content) -> Markup:
    return tag("section", tag("h2", title), *content, css="card")


def _flat(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Markup) else escape(content)
    return "".join(map(_flat, content or ()))
