"""Searches that suit any game, and the levels and analysis that are built on them."""
