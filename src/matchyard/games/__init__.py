"""The built-in games: a folder each, which exports one `definition`."""
