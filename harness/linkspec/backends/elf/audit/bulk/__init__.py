"""The bulk check: guesses a large link's layout and checks it on NumPy columns, for speed.

Start at `survey.py`. The solver in `layout` gets whatever is not confirmed here, and only the
solver reports faults. `inputs` defines the terms.
"""
