"""Games, bots, outcomes and records. Nothing here reads or writes a file."""
