"""What the shared libraries contribute: definitions for the names that no object has."""

from collections.abc import Collection, Mapping, Sequence

from linkmodel.formats.elf.abi import STB, STT, STV
from linkmodel.link.inputs.library import Library, Mention
from linkmodel.link.options.command import Command
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect


def bind_to_libraries(
    symbols: Mapping[str, ResolvedSymbol], mentions: Sequence[Mention], dialect: Dialect
) -> dict[str, ResolvedSymbol]:
    """Those of the names that a library offers, with its definition if that is what they get."""
    offers: dict[str, list[Mention]] = {}
    for mention in mentions:
        for key in symbols.keys() & mention.library.exports.keys():
            offers.setdefault(key, []).append(mention)
    offered = filter(offers.__contains__, symbols)
    return {key: _bind(key, symbols[key], offers[key], dialect) for key in offered}


def _bind(
    key: str, target: ResolvedSymbol, mentions: Sequence[Mention], dialect: Dialect
) -> ResolvedSymbol:
    libraries = {m.library: None for m in mentions if m.takes_part(dialect)}
    offers = [offer for library in libraries if (offer := library.definition(key))]
    if not offers:
        return target
    own = target.definition
    if target.visibility != STV.DEFAULT:
        rule = "visibility.hidden-is-defined-here" if own.kind is Kind.UNDEFINED else target.rule
        return target.but(rule=rule, losers=(*target.losers, *offers))
    offer = offers[0]
    strong = next((other for other in offers if other.bind != STB.WEAK), offer)
    if strong is not offer and dialect("weak-offer") == "strong":
        offer = strong
    if own.kind is Kind.UNDEFINED:
        rule, losers = "library.serves-references", target.losers
    elif own.kind is Kind.COMMON and _replaces_common(target, offer, mentions, dialect):
        rule, losers = "resolution.common-vs-library", (own, *target.losers)
        target = target.but(weak_reference=False)
    else:
        is_plain = target.rule == "resolution.only-definition"
        rule = "resolution.object-beats-library" if is_plain else target.rule
        return target.but(rule=rule, losers=(*target.losers, *offers))
    losers += tuple(other for other in offers if other is not offer)
    return target.but(definition=offer, rule=rule, losers=losers, version=offer.version)


def _replaces_common(
    common: ResolvedSymbol, offer: Definition, mentions: Sequence[Mention], dialect: Dialect
) -> bool:
    """A smaller variable never does: the program would write past its end."""
    if offer.type != STT.OBJECT or offer.size < common.definition.size:
        return False
    mention = next(mention for mention in mentions if mention.library.name == offer.file)
    # To GNU ld a weak variable counts as initialised if it comes first, and never otherwise.
    is_first = all(d.file not in mention.follows for d in (common.definition, *common.losers))
    is_firm = is_first if offer.bind == STB.WEAK else mention.library.is_initialised(offer.value)
    choice = "common-vs-library" if is_firm else "common-vs-library-bss"
    return dialect(choice) == "library"


def needed_libraries(
    mentions: Sequence[Mention],
    symbols: Mapping[str, ResolvedSymbol],
    live_names: Collection[str] | None,
    dialect: Dialect,
) -> tuple[Library, ...]:
    """library.needed, library.as-needed. `live_names` are those that survive --gc-sections."""
    used = {m.library.name for m in mentions if not m.as_needed}
    shared = Kind.SHARED
    for key, target in symbols.items():
        if target.definition.kind is not shared or target.definition.file in used:
            continue
        if target.weak_reference and dialect("as-needed-weak") == "dropped":
            continue
        if live_names is None or key in live_names or dialect("as-needed-gc") == "kept":
            used.add(target.definition.file)
    for mention in mentions:
        is_open = mention.library.name not in used
        if is_open and _serves_a_library(mention, mentions, used, symbols, dialect):
            used.add(mention.library.name)
    needed: dict[str, Library] = {}
    for mention in mentions:
        if mention.library.name in used and mention.takes_part(dialect):
            needed.setdefault(mention.library.needed_name, mention.library)
    return tuple(needed.values())


def optional_libraries(
    command: Command,
    mentions: Sequence[Mention],
    symbols: Mapping[str, ResolvedSymbol],
    needed: Collection[Library],
) -> tuple[Library, ...]:
    """library.as-needed: a reference may or may not keep the library that it seemed to be meant
    for, if --wrap diverts it or a later file defines the name. So may an option that asks for
    the name."""
    asked = {*command.wrap, *command.undefined, *command.require_defined}
    wanted = {want.name for mention in mentions for want in mention.library.undefined}

    def is_diverted(key: str, mention: Mention) -> bool:
        if key in asked or key not in symbols:
            return key in asked or (key in wanted and any(key in x.exports for x in needed))
        target = symbols[key]
        is_late = target.definition.is_in_output and target.definition.file not in mention.follows
        was_common = any(loser.kind is Kind.COMMON for loser in target.losers)
        return is_late and (bool(target.referrers) or was_common or key in wanted)

    dropped = (mention for mention in mentions if mention.library not in needed)
    found = (m.library for m in dropped if any(is_diverted(key, m) for key in m.library.exports))
    return tuple(dict.fromkeys(found))


def _serves_a_library(
    mention: Mention,
    mentions: Sequence[Mention],
    used: Collection[str],
    symbols: Mapping[str, ResolvedSymbol],
    dialect: Dialect,
) -> bool:
    """Does a needed library use this one, which nothing else would bring in?"""
    users = [m.library for m in mentions if m.library.name in used]
    if any(mention.library.needed_name in user.image.needed for user in users):
        return False
    wants = (s.name for user in users for s in user.undefined if s.bind != STB.WEAK)
    serves = any(
        name in mention.library.exports
        and not any(name in user.exports for user in users)
        and not (name in symbols and symbols[name].definition.is_in_output)
        for name in wants
    )
    return serves and mention.takes_part(dialect) and dialect("as-needed-indirect") == "kept"
