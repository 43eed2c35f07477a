"""One interactive game, for the terminal and the browser alike."""
