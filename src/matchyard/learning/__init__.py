"""Bots that learn from their games, and the files in which they keep it."""
