"""Grades submitted linkers by a rubric.

A case is qualified once for the class, which checks that it is fair and gives an `Exercise`. Trying
a submission on that gives a `CaseOutcome`, and the outcomes become the `Mark`s of a `Grade`.

A fault of form breaks a rule of the file format but leaves the loaded program right. It costs
points only in a case with `form: true`. The twin of a link that must fail is a similar link that
must succeed.
"""
