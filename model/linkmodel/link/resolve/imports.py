"""What the shared libraries contribute: definitions for the names that no object defines.

The first library on the command line that exports a name defines it. The output records the name,
and lists the library in DT_NEEDED so that the loader will load it. Under `--as-needed`, a library
is listed only if it defines something that the link uses.
"""

from collections.abc import Collection, Mapping, Sequence

from linkmodel.formats.elf.abi import STB, STT, STV
from linkmodel.link.inputs.library import Library, Mention
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect


def bind_to_libraries(
    symbols: Mapping[str, ResolvedSymbol], mentions: Sequence[Mention], dialect: Dialect
) -> dict[str, ResolvedSymbol]:
    """Returns those of the symbols that a library exports, each after resolution against that."""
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
    # A hidden or protected symbol must be defined in this module.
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
    """Whether a library's variable replaces a COMMON symbol.

    A smaller variable never does, because the program would write past its end."""
    if offer.type != STT.OBJECT or offer.size < common.definition.size:
        return False
    mention = next(mention for mention in mentions if mention.library.name == offer.file)
    # GNU ld treats a weak variable as initialised only if its library comes before the objects.
    is_first = all(d.file not in mention.follows for d in (common.definition, *common.losers))
    has_value = is_first if offer.bind == STB.WEAK else mention.library.is_initialised(offer.value)
    choice = "common-vs-library" if has_value else "common-vs-library-bss"
    return dialect(choice) == "library"


def needed_libraries(
    mentions: Sequence[Mention],
    symbols: Mapping[str, ResolvedSymbol],
    live_names: Collection[str] | None,
    dialect: Dialect,
) -> tuple[Library, ...]:
    """Returns the libraries for DT_NEEDED (rules library.needed and library.as-needed).

    `live_names` has the names that survive --gc-sections, or is None without that option."""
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


def _serves_a_library(
    mention: Mention,
    mentions: Sequence[Mention],
    used: Collection[str],
    symbols: Mapping[str, ResolvedSymbol],
    dialect: Dialect,
) -> bool:
    """Whether a needed library uses a symbol of this one, and does not list it in DT_NEEDED."""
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
