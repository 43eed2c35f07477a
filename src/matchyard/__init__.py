"""An arena for game bots."""
