"""The parts that several compiled modules share. setup.py says how they are built."""
