"""`linkspec fuzz`: generating links, trying them on a linker, and shrinking a failure to a spec.

There are two generators. `programs/` makes C and C++. The other makes small scenarios in assembly:
`scenario` is their data, `strategies` draws them from `themes`, `render` and `source` write them
out, and `behaviour` predicts what they print.

Both share the rest. `search` hands out `jobs`, and `trial` tries one scenario. `cause` tells
failures apart, while `bugs` and `known` recognise the known ones. `shrink` and `confirm` turn a new
failure into a spec, which `reporter` saves.
"""
