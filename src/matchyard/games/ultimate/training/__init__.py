"""Trains the champion's network from its own games. No bot imports this, or numpy, to play."""
