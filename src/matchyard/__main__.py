from matchyard.interrupts import exit_on_ctrl_c


def run() -> None:
    """Starts the `matchyard` command."""
    exit_on_ctrl_c()
    from matchyard.cli import main

    main(prog_name="matchyard")


if __name__ == "__main__":
    run()
