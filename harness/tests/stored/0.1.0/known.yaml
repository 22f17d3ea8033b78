format: 1
faults:
  - reason: Not explained yet.
    command: ./my-ld
    arch: x86_64
    compiler: gcc
    cases:
      ./specs/files:
        - 'library.soname: DT_SONAME is absent, and should be libshop.so'
        - 'version.script: libshop.so: price is exported, and should be price@@V1 | and 1 more like it'
        - 'version.script: libshop.so: secret is exported, though the link makes it local'
        - 'version.script: libshop.so: version V1 is not defined'
        - 'structure.dynamic: libshop.so has no DT_SONAME'
        - 'export.defined: libshop.so exports price, not price@@V1'
        - 'export.defined: libshop.so exports secret'
        - 'plt.bind-now: app: no flag asks for binding at start-up, despite -z now'
        - 'library.soname: app: the run-time search path is absent, not /opt/shop'
        - 'structure.relro: app: the GOT slot of price at 0x... stays writable after relocation'
        - 'structure.dynamic: app has no DT_BIND_NOW'
        - 'structure.dynamic: app has no DT_RUNPATH'
        - 'structure.dynamic: app has DT_FLAGS_1 without now'
        - 'plt.bind-now: the resolver is visited once for price'
      ./specs/fuzzed:
        - 'version.script: libe.so: version V1 is not defined | and 1 more like it'
      ./specs/options+collected:
        - 'table.sections: app has a section .extra, which should be absent'
        - 'table.symbols: app has a symbol extra, which should be absent'
        - "layout.contents: app contains 'never used', at offset 0x..."
      ./specs/options+whole:
        - 'layout.contents: libextra.a(extra.o):.extra (11 bytes) is not in the output'
        - "layout.contents: app does not contain 'never used'"
      ./specs/options+bound:
        - 'plt.bind-now: app: no flag asks for binding at start-up, despite -z now'
        - 'library.soname: app: the run-time search path is absent, not /opt/extra'
        - 'structure.dynamic: app has no DT_BIND_NOW'
        - 'structure.dynamic: app has no DT_FLAGS_1'
      ./specs/variants+strong+fixed:
        - 'resolution.no-duplicates: the link should have been refused: duplicate symbol level_1f3d7f: defined in main.o and in other.o'
