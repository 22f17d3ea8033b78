"""Known failures: findings that are expected of a linker, and so do not fail a run.

They are kept in files apart from the specs, each with its reason. `format` defines such a file,
`matching` applies it to a result, `links` does that for an audited build, and `update` writes one.
"""
