"""Other people's programs: starting them confined, timing them, and ending them."""
