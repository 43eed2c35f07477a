from matchyard.cli import main

main(prog_name="matchyard")
