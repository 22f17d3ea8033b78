"""The reference loader: what ld.so does between `execve` and the program's first instruction.

One phase a file, in this order: `search` finds a library, `scope` gathers all of them, `map` gives
them addresses, `tls` places their thread-local blocks, `bind` looks a name up, `relocate` says
what each patched word must hold, and `initialise` orders the constructors. These only decide.
`loader` carries their decisions out on a machine, and `pages` says what that costs in memory.
"""
