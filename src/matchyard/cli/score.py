from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from matchyard.cli.hill import hill_option, jobs_option, own_hill, show_warnings, weights_option
from matchyard.cli.options import EXISTING_PATH
from matchyard.cli.output import json_option, print_json, print_note, print_text
from matchyard.contest.report.tables import Table
from matchyard.core.errors import Mistake, gathering
from matchyard.core.text import counted
from matchyard.corewar.hills import CoreWar, byline
from matchyard.corewar.redcode import MAX_ROUNDS, Warrior
from matchyard.corewar.scoring import USUAL_ROUNDS, Benchmark, Scores, usual_rounds, warrior_files, weigh
from matchyard.corewar.source import read_file
from matchyard.terminal.progress import progress_bar
from matchyard.terminal.tables import print_table

STATISTICS = {"cycles": "Cycles", "processes": "Processes", "cells": "Cells written"}


@click.command("score")
@click.argument("paths", metavar="WARRIOR... OPPONENT...", nargs=-1, required=True, type=EXISTING_PATH)
@hill_option
@click.option(
    "--rounds",
    type=click.IntRange(1, MAX_ROUNDS),
    metavar="N",
    help=f"Rounds against each. [default: {USUAL_ROUNDS}, or every placement if there are fewer]",
)
@click.option("--exact", is_flag=True, help="Play every placement once.")
@weights_option
@click.option("--stats", is_flag=True, help="Add the mean cycles lived, most processes and cells written.")
@click.option("--place/--no-place", default=True, help="Score the opponents too, to place it among them.")
@click.option("--seed", default=0, metavar="S", help="Decides the positions. [default: 0]")
@jobs_option
@json_option
def command(
    paths: tuple[Path, ...],
    hill: CoreWar,
    rounds: int | None,
    exact: bool,
    weights: dict[str, float],
    stats: bool,
    place: bool,
    seed: int,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Score each WARRIOR against each OPPONENT, in points for 100 rounds.

    An OPPONENT is a file, or a folder of .red and .rc files with its subfolders. The opponents begin at the
    first folder, or with no folder, at the second file.

    \b
    Example:
      matchyard score examples/warriors/stone.red examples/warriors --rounds 500
    """
    if exact and rounds:
        raise Mistake("Give --exact or --rounds, not both.")
    first = next((place for place, path in enumerate(paths) if path.is_dir()), 1)
    if not 0 < first < len(paths):
        raise Mistake("Name a warrior's file first, and then its opponents: files or folders.")
    paths, sources = paths[:first], paths[first:]
    hill = own_hill(hill, paths)
    rounds = hill.exact_rounds if exact else rounds or usual_rounds(hill)
    warriors = []
    with gathering() as attempt:
        for path in paths:
            with attempt():
                warriors.append(hill.assemble(read_file(path), rounds, str(path)))
                show_warnings(warriors[-1])
    opponents, left_out = _read_opponents(sources, hill, rounds)
    shares = weigh(list(opponents), weights)
    benchmark = Benchmark(hill, list(opponents.values()), shares)
    with progress_bar("Battles") as progress:
        scores = benchmark.score(warriors, rounds, seed=seed, jobs=jobs, statistics=stats, progress=progress)
        field, field_rounds = benchmark.own_scores(rounds, seed=seed, jobs=jobs) if place else (None, 0)

    results = []
    for at, (path, warrior) in enumerate(zip(paths, warriors, strict=True)):
        result = _named(path.name, warrior) | _figures(scores, at, range(len(opponents)))
        result |= {"hill": hill.hill, "game": hill.text, "rounds": rounds, "exact": not scores.luck[at].any()}
        result |= _breakdown(scores, at, opponents, shares)
        if field is not None:
            rivals = [
                own for own, each in zip(field, opponents.values(), strict=True) if each.code != warrior.code
            ]
            ahead = sum(bool(each > result["score"] + 1e-9) for each in rivals)
            remembers = benchmark.remembers(benchmark.opponents).any()
            is_sure = result["exact"] and field_rounds == rounds and not remembers
            result |= {"place": ahead + 1, "places": len(rivals) + 1, "place_exact": is_sure}
        results.append(result | {"left_out": left_out})
    if as_json:
        print_json(results if len(results) > 1 else results[0])
        return
    print_table(_table(results, hill))
    if place and len(results) == 1:
        print_text(f"\nAmong these opponents it would stand {_place(results[0])}.")
    if (battles := int(scores.battles.max())) > 1:
        print_note(f"Where a warrior reads P-space, the figures are the mean of {battles} battles.")


def _read_opponents(
    sources: Sequence[Path], hill: CoreWar, rounds: int
) -> tuple[dict[str, Warrior], dict[str, str]]:
    """Returns the opponents, and why any was left out. Each is known by its path within its folder."""
    found, left_out, seen = {}, {}, set()
    for source in sources:
        is_folder = source.is_dir()
        for path in warrior_files(source, deep=True) if is_folder else [source]:
            root = source if is_folder and len(sources) == 1 else source.parent
            name = path.relative_to(root).as_posix()
            name = path.as_posix() if name in found else name
            try:
                opponent = hill.assemble(read_file(path), rounds, str(path))
            except Mistake as mistake:
                left_out[name] = str(mistake)
                print_note(f"{name} is left out, since it cannot be assembled. {mistake}")
            else:
                if hill.is_entry(opponent) and path.resolve() not in seen:
                    found[name] = opponent
            seen.add(path.resolve())
    if not found:
        raise Mistake(f"{', '.join(map(str, sources))}: no .red or .rc file here can fight on {hill.title}.")
    return found, left_out


def _breakdown(
    scores: Scores, warrior: int, opponents: dict[str, Warrior], shares: list[float]
) -> dict[str, Any]:
    """Returns a warrior's figures against each opponent, and against each folder of them."""
    rows, groups = [], dict[str, list[int]]()
    for column, (file, opponent) in enumerate(opponents.items()):
        own = {"file": file, "weight": shares[column], "battles": int(scores.battles[warrior, column])}
        rows.append(_named(file, opponent) | _figures(scores, warrior, [column]) | own)
        for folder in Path(file).parents[:-1]:
            groups.setdefault(folder.as_posix(), []).append(column)
    folders = [
        {"name": name, "weight": sum(shares[each] for each in columns)} | _figures(scores, warrior, columns)
        for name, columns in sorted(groups.items())
    ]
    return {"opponents": rows, "folders": folders}


def _named(file: str, warrior: Warrior) -> dict[str, Any]:
    return {"name": Path(file).stem, **structs.asdict(byline(warrior))}


def _figures(scores: Scores, warrior: int, opponents: Sequence[int]) -> dict[str, Any]:
    columns = list(opponents)
    row = structs.asdict(scores.of(warrior, columns))
    for key in STATISTICS:
        if (means := getattr(scores, key)) is not None:
            row[key] = float(means[warrior, columns] @ scores.shares(columns))
    return row


def _place(result: dict[str, Any]) -> str:
    place = result["place"]
    ending = "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{'' if result['place_exact'] else 'about '}{place}{ending} of {result['places']}"


def _table(results: list[dict[str, Any]], hill: CoreWar) -> Table:
    """Lists one warrior's score against each opponent, or else each warrior's total."""
    first, exact = results[0], all(each["exact"] for each in results)
    if len(results) == 1:
        subtotals = [each | {"title": f"All in {each['name']}", "author": ""} for each in first["folders"]]
        subject = first["title"] or first["name"]
        rows = [*first["opponents"], *subtotals, first | {"title": "All", "author": ""}]
    else:
        subject = counted(len(results), "warrior")
        rows = sorted(results, key=itemgetter("score"), reverse=True)
    columns = {"{wins}": "Won", "{draws}": "Drawn", "{losses}": "Lost"}
    columns |= (
        {"{score:.2f}": "Score"}
        if exact
        else {"{score:.1f}": "Score", "{low:.1f} to {high:.1f}": "95% interval"}
    )
    columns |= {f"{{{key}:,.1f}}": title for key, title in STATISTICS.items() if key in first}
    if len(results) == 1 and any(row["weight"] != 1 for row in first["opponents"]):
        rows[-1]["weight"] = sum(row["weight"] for row in first["opponents"])
        columns["{weight:g}"] = "Weight"
    if len(results) > 1 and "place" in first:
        rows = [row | {"place": _place(row)} for row in rows]
        columns["{place}"] = "Would stand"
    header = ["Opponent" if len(results) == 1 else "Warrior", "Author", *columns.values()]
    cells = [
        [row["title"] or row["name"], row["author"], *(form.format_map(row) for form in columns)]
        for row in rows
    ]
    played = f"{counted(first['rounds'], 'round')} against each" + ", with every placement" * exact
    return Table(f"{subject} on {hill.title}, {played}", header, cells, text_columns={0, 1})
