"""Bots that suit any game: search, learning and the adaptive level."""
