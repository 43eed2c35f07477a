"""The compiled simulator. `matchyard.corewar.mars` is its interface.

cells.py lays out an instruction, execute.py runs one, rounds.py plays a round and batch.py plays many.
"""
