"""What commands share in their output: results go to stdout, and all else to stderr."""

import click
import msgspec

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
seconds_option = click.option(
    "--seconds", type=click.FloatRange(0.01, 10**8), metavar="S", help="How long to search. [default: 60]"
)


def print_json(result: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(result), indent=2).decode())
