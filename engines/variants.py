"""Finding a variant among those that an engine offers, under whatever name the engine has for it."""

from collections.abc import Sequence

from arbiter.engines.errors import VariantLacking
from arbiter.engines.options import find_option
from arbiter.protocol.options import Option
from arbiter.rules.variant import STANDARD, VARIANTS, Variant, variant_spelled

UCI_VARIANT = "UCI_Variant"


def listed_name(variant: Variant, names: Sequence[str]) -> str | None:
    """Return the engine's name for a variant.

    Antichess is giveaway without castling rights, so an engine that has only giveaway plays it from a FEN.
    """
    if variant.xboard_name in names:
        return variant.xboard_name
    if not variant.own_rules:
        return None
    found = next((name for name in names if variant_spelled(name) is variant), None)
    return listed_name(VARIANTS["giveaway"], names) if found is None and variant.name == "antichess" else found


def needs_fen(variant: Variant, name: str) -> bool:
    """Whether an engine that plays the variant under this name has another start, and so must be told ours."""
    return variant.own_rules and variant_spelled(name) is not variant


def xboard_name(variant: Variant, listed: str) -> str:
    """Return the name for `variant`, given the engine's `variants` feature. Raises VariantLacking."""
    name = variant.xboard_name if variant == STANDARD else listed_name(variant, listed.replace(",", " ").split())
    if name is None:
        raise VariantLacking(f"cannot play {variant.title}, as its variants do not list `{variant.xboard_name}`")
    return name


class UciChoice:
    """The option that makes a UCI engine play a variant. Raises VariantLacking if it has none."""

    def __init__(self, variant: Variant, options: Sequence[Option]) -> None:
        self.option, self.on, self.off = variant.uci_option or "", "true", "false"
        name: str = variant.name
        combo = find_option(options, UCI_VARIANT)
        # Engines that are older than `UCI_Variant` have a switch for each variant, such as `UCI_Atomic`.
        switches = [each.name[4:] for each in options if each.kind == "check" and each.name.startswith("UCI_")]
        if not variant.own_rules:
            if self.option and find_option(options, self.option) is None:
                raise VariantLacking(f"cannot play {variant.title}, as it has no {self.option} option")
        elif combo is not None and (listed := listed_name(variant, combo.choices)):
            self.option, self.on, name = combo.name, listed, listed
            self.off = next((each for each in combo.choices if variant_spelled(each) is STANDARD), combo.default)
        elif listed := listed_name(variant, switches):
            self.option, name = f"UCI_{listed}", listed
        else:
            lack = f"it has no {UCI_VARIANT} option" if combo is None else f"its {UCI_VARIANT} lacks `{variant.name}`"
            raise VariantLacking(f"cannot play {variant.title}, as {lack}")
        self.needs_fen = needs_fen(variant, name)
