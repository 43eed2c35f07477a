"""Boards, tables and play in a terminal."""
