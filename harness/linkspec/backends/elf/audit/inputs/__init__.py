"""Divides the live input sections into the pieces whose addresses the audit must find.

The whole audit uses these terms:

- A *piece* is something that a linker moves as a whole, such as a section or a merged string. In
  the bulk check, which has them as NumPy columns, it is called a *unit*.
- A *site*, or `Reference`, is one relocation in a piece. Its *target* is its symbol, and its *goal*
  is the piece that holds that symbol.
- A *window* is the instructions around a site that a linker may rewrite.
- A *slack* is a span of code or padding that a linker may shorten, as on RISC-V. The lengths of a
  section's slacks in the output are its *shape*.
"""
