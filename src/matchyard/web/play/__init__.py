"""The app of `matchyard serve`: games against people and bots, and one contest's pages."""
