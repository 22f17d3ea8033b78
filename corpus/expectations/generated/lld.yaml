linker: LLD
versions: "22"
arch: x86_64
bugs:
  fixed-address-of-copy:
    reason: "`R_X86_64_32` against a library's symbol is accepted in a PIE."
    versions: ">=14, <=22"
    case: reach/refused+unsigned+pie+library
    signs:
      pie imported:
        - "relocation.needs-pic: the link should have been refused: ...R_X86_64_32...cannot be made right"
  dropped-strong-definition:
    reason: A strong definition in a dropped COMDAT group does not become a reference to the kept group's weak one.
    versions: ">=19, <=22"
    case: comdat/dropped-strong-definition
    signs:
      weak|unique rival:dropped rival:strong:
        - "link.sound-link-succeeds: ...relocation refers to a symbol in a discarded section"
        - "table.symbols: ...is undefined, though"
        - "export.defined: ...is not exported"
        - "partial.keeps-meaning: ...is no longer a global definition"
  needed-for-start-symbol:
    reason: An `--as-needed` library is kept for a `__start_` name that the program makes itself.
    signs:
      anywhere linker-made library-offers:
        - "library.as-needed: ...meets no reference"
  real-name-alone:
    reason: "`__real_f` is not diverted if nothing mentions `f`."
    signs:
      wrapped undefined:
        - "plt.call: ...reaches __real_"
        - "got.slot: ...reaches __real_"
        - "relocation.value: ...reaches __real_"
  traps-in-init:
    reason: The padding between fragments of `.init` is `int3`.
    signs:
      has:.init:
        - "layout.init-order: ...in .init, something else lies between"
  wrapped-weak-reference:
    reason: "`--wrap` makes a weak reference strong."
    signs:
      wrapped weak-reference:
        - "link.sound-link-succeeds: ...undefined symbol: __wrap_"
        - "import.weak-stays-weak: ...is imported strongly"
  copy-takes-namesake:
    reason: A copy of `f@V` also stands for the library's default `f`, which is another variable.
    signs:
      copied symver:
        - "relocation.copy: ...overlaps the copy of"
        - "relocation.copy: ...no copy relocation fills"
  common-keeps-library-version:
    reason: A COMMON symbol that replaces a library's versioned one is exported with that one's version index.
    signs:
      common rival:imported rival:versioned:
        - "version.script: ...is exported, and should be"
