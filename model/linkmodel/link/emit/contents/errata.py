"""Works round a fault of some processors, where an option asks for it.

It depends on the code's addresses and final bytes, so it comes after the fields are filled in.
"""

from linkmodel.link.emit.contents.thunks import Islands, out_of_reach
from linkmodel.link.emit.state import Link


def mend_errata(link: Link, islands: Islands) -> None:
    erratum, thunks = link.cpu.erratum, link.cpu.thunks
    if not (erratum and thunks and erratum.option in link.plan.command.layout_options):
        return
    for reference, _, _ in link.patches:
        place = reference.place
        code = place.read(erratum.length) if reference.section.is_code else b""
        if (offset := erratum.find(code, place.value)) is None:
            continue
        if harmless := erratum.avoid(code, place.value):
            place.write(harmless)
        elif thunk := islands.room_near(reference, place):
            # The instruction changes places with a jump, and is followed by a jump back.
            old = place.plus(offset)
            try:
                jump = thunks.jump(old.value, thunk.value)
                back = thunks.jump(thunk.value + len(jump), old.value + len(jump))
            except OverflowError:
                raise out_of_reach(link, reference) from None
            thunk.write(old.read(len(jump)) + back)
            old.write(jump)
