"""Guesses the layout and checks it on columns, so that the solver gets only the remainder."""
