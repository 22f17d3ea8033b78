"""Judges links: compares what a linker did with the model's prediction, and assigns blame.

`link` judges one call of a linker. `case` and `examine` apply that to the links of a spec, and
`captured` to a link of a real build.
"""
