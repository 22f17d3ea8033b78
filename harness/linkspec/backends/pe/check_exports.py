"""Checks that the export table has exactly the requested exports, and that the import library
agrees.
"""

from collections.abc import Iterator
from pathlib import Path

from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.pe.exports import Export
from linkmodel.pe.library import Import, read_library
from linkmodel.pe.tables import Exported, ExportTable
from linkspec.backends.pe.result import PeAudit
from linkspec.results import Code
from linkspec.toolchain.files import read_regular_file


def check_exports(audit: PeAudit, table: ExportTable) -> list[tuple[Export, Exported]]:
    """Returns the exports that were found, other than forwarders, for their addresses to be
    checked."""
    plan, names, found = audit.plan, [name for name, _ in table.names], {}
    if names != sorted(set(names), key=lambda name: name.encode(errors="surrogateescape")):
        audit.fault("pe.export", "the exports' names are not in the order that a loader searches")
    for name in set(names) - {export.name for export in plan.exports if not export.noname}:
        audit.fault("pe.export", f"it exports the name {name}, which nothing asks for")
    for export in plan.exports:
        ordinal = export.ordinal or 0
        entry = table.entries.get(ordinal) if export.noname else table.named(export.name)
        if entry is None:
            audit.fault("pe.export", f"it does not export {export.name}")
            continue
        found[export] = entry
        if export.ordinal not in (None, entry.ordinal):
            message = f"{export.name} has the ordinal {entry.ordinal}, not {export.ordinal}"
            audit.fault("pe.export-ordinal", message)
        if entry.forward != export.forward:
            message = f"{export.name} is forwarded to {entry.forward or 'nothing'}"
            audit.fault("pe.forwarder", f"{message}, not to {export.forward or 'nothing'}")
    for ordinal in table.entries.keys() - {entry.ordinal for entry in found.values()}:
        audit.fault("pe.export", f"it exports the ordinal {ordinal}, which nothing asks for")
    own_names = (plan.command.name.lower(), Path(plan.command.output).name.lower())
    if table.entries and table.dll.lower() not in own_names:
        audit.fault("pe.export", f"its export table calls it {table.dll}")
    for complaint in _library_faults(audit, found):
        audit.fault("pe.import-library", complaint)
    return [(export, to) for export, to in found.items() if not to.forward and not export.forward]


def _library_faults(audit: PeAudit, entries: dict[Export, Exported]) -> Iterator[str]:
    command = audit.plan.command
    if (name := command.import_library) is None or not audit.plan.exports:
        return
    if (data := read_regular_file(command.folder / name)) is None:
        yield f"the import library {name} was not written"
        return
    try:
        library = read_library(name, data)
    except UnsupportedFormat as reason:
        audit.note(Code.UNCHECKED_TABLE, f"the import library was not checked: {reason}", name)
        return
    except FormatError as damage:
        yield str(damage)
        return
    imports = {member.symbol: member for member in library.members if isinstance(member, Import)}
    public = [export for export in audit.plan.exports if not export.is_private]
    for symbol in sorted(imports.keys() - {export.name for export in public}):
        yield f"{name} offers {symbol}, which is private or not exported"
    for export in (export for export in public if export in entries):
        # Given an ordinal and a name, link.exe imports by the one and lld-link by the other.
        ways = (export.ordinal,) if export.noname else (export.ordinal, export.name)
        if (imported := imports.get(export.name)) is None:
            yield f"{name} does not offer {export.name}"
        elif imported.dll.lower() != command.name.lower() or imported.wanted not in ways:
            yield f"{name} imports {export.name} as {imported.wanted} from {imported.dll}"
        elif imported.is_data != export.is_data:
            yield f"{name} offers {export.name} as {'data' if imported.is_data else 'code'}"
        elif any(library.index.get(symbol) != imported for symbol in imported.names):
            yield f"the index of {name} does not lead to {export.name}"
        else:
            audit.offered.add(export.name)
