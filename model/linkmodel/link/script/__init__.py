"""Linker scripts: how a user takes control of the layout.

The default layout suits a program that an operating system loads. Firmware and kernels need more:
code at the address where the CPU starts, and variables where the RAM is. A script says so:

    MEMORY {
      rom : ORIGIN = 0x400000, LENGTH = 64K
      ram : ORIGIN = 0x600000, LENGTH = 4K
    }
    SECTIONS {
      .text : { KEEP(*(.vectors)) *(.text*) } > rom
      .data : { data_start = .; *(.data*) data_end = .; } > ram AT> rom
      data_load = LOADADDR(.data);
    }

`.text : { ... }` describes an output section. In it, `*(.text*)` is an input rule: from any file,
take the sections whose names start with `.text`. Each input section goes to the first rule that
matches it. One that matches none is an *orphan*, which the linker places as it sees fit. `KEEP`
protects sections from `--gc-sections`.

The script then runs from top to bottom with a *location counter*, written `.`, which is the next
free address. Each input section is put at the counter, rounded up to its alignment, and moves the
counter past itself. So `data_start = .` defines a symbol at the start of the variables, which C can
declare as `extern char data_start[]`. `> ram` starts a section at that region's next free address.

A section has two addresses. Symbols and relocations use the one at which it runs. `AT> rom` gives
it a different *load address*, at which its bytes are stored. Here the variables run at 0x600000,
but RAM is blank at power-on, so their initial values are stored in ROM after the code. The
program's own start-up code copies them from `data_load` to `data_start`.

So a script answers two questions. Which inputs go to which output section, and which names does it
define? `planning.py` decides that with no addresses, by way of `matching.py`. Where does everything
lie? `walk.py` decides that. The planner uses the walk to predict errors, the linker to assign
addresses, and the audit to check those of another linker.

Try `linkspec explain scripts/location-counter`, and then `linkspec explain scripts/load-region`.
"""
