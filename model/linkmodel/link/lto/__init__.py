"""Link-time optimisation (LTO): a link in two parts, with the compiler between them.

With `-flto` a compiler stops early, and writes its intermediate representation (IR) in place of
code. A *slim* object has nothing else. A *fat* one has ordinary code too, for a linker without LTO.

1. The linker resolves every name as usual, going by the IR's symbol tables (`first_link`).
2. It reports to the compiler, for each symbol of each IR file, whether that definition *prevails*
   and whether it is *visible* outside the IR (`reports`). The compiler drops a definition that does
   not prevail. One that is not visible it may inline everywhere, and then drop too. So a wrong
   report gives a wrong program, even if all that follows is done right (`resolutions`).
3. The compiler generates ordinary objects. They take the place of the IR files, and may need
   names that the IR did not list, such as `memcpy`. So the archives are searched again
   (`final_files`, `final_link`).

The model runs no compiler. It is given what one was told and what it generated, as a `Compilation`.
"""
