import ast
import os
import shlex
import sys
from pathlib import Path

import click
from msgspec import structs

from matchyard import catalog
from matchyard.cli.contests import show_warnings, terms_options
from matchyard.contest import formats, protocols
from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.folder import CONTEST_FILES, is_contest, read_contest
from matchyard.contest.arena.runner import plan_of
from matchyard.contest.arena.schedulers import scheduler_for
from matchyard.contest.entries.builds import BUILD_RAM_MB, BUILD_SECONDS, BuildFailed
from matchyard.contest.entries.entry import Program
from matchyard.contest.entries.harness import with_harness
from matchyard.contest.entries.reading import (
    ENTRIES_FOLDER,
    entry_name,
    folded,
    home_of,
    is_loose,
    no_entry,
    read_entry_path,
    with_options,
)
from matchyard.contest.entries.settings import checked_file
from matchyard.contest.experiments.checker import Checkup, check_program, speaks
from matchyard.contest.formats.base import Format, Terms
from matchyard.contest.formats.game import GameFormat
from matchyard.contest.formats.outside.running import in_folder
from matchyard.contest.sandbox import confinement
from matchyard.contest.sandbox.process import Process
from matchyard.contest.sandbox.sandbox import Access, Sandbox
from matchyard.contest.sandbox.snapshot import Snapshot
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake, or_mistake
from matchyard.core.text import counted
from matchyard.learning.network_bot import brain_warning
from matchyard.terminal.review import print_exchange, say
from matchyard.testing import GAMES_CHECKED, check_game, leak_warning

USUAL_GAME = "tictactoe"


@click.command("check")
@click.argument("path")
@click.option(
    "--game", metavar="GAME", help="A bot's game. [default: its contest's, or one for its protocol]"
)
@terms_options
def command(path: str, game: str | None, terms: Terms) -> None:
    """Check a bot, a game, a referee's file, a contest's folder or a warrior, and say what to fix.

    A bot is built and plays a few moves in each seat. A game gets the conformance kit. A contest is read and
    built, and each of its entries is checked. Nothing is stored.

    \b
    Example:
      matchyard check ./my-bot --game connect4
    """
    home = home_of(path) or path
    if _names_a_game(path) and not is_loose(home):  # as with connect4:rows=5 beside a folder connect4
        home = path
    entry, access, context = _entry_around(Path(home)), terms.access, click.get_current_context()
    is_bot = bool(game or entry)
    place, options = entry or _subject(Path(home), is_bot), path[len(home) :]
    timed = context.get_parameter_source("move_time") != click.core.ParameterSource.DEFAULT
    if not is_bot and _is_contest(place):
        _check_contest(_contest_with(place, access), place)
    elif not is_bot and _is_game_file(place):
        _check_game_file(place, options, access)
    elif place.is_dir() and (side := _side(place.absolute())):
        raise Mistake(f"{place} holds the entries of the side {side}. Name one of them, or the contest.")
    elif place.is_dir() or is_loose(place):
        if not _check_bot(place, options, game, terms.limits.move_time if timed else None, terms):
            context.exit(1)
    elif (format := formats.claimed(path)) and not format.suffixes:
        format.complete(Terms())
        say(" ".join([f"{format.text}: ready for {counted(format.seats, 'player')}.", *format.remarks()]))
        say(f"To try it in a game: matchyard check BOT --game {shlex.quote(path)}")
    elif place.is_file():
        _check_warrior(place, game)
    elif _names_a_game(path):
        _check_rules(catalog.find_game(path))
    else:
        raise Mistake(f"{path}: there is no such file, folder or game with moves.")


def _contest_with(folder: Path, access: Access) -> Contest:
    """Returns the contest, whose entries may also read what `access` grants."""
    contest = read_contest(folder, confined=access.confined)
    wider = structs.replace(contest.terms.access, read=contest.terms.access.read + access.read)
    return structs.replace(contest, terms=structs.replace(contest.terms, access=wider))


def _names_a_game(text: str) -> bool:
    name = text.partition(":")[0].lower()
    return ".py:" in text.lower() or name in (*catalog.game_names(), catalog.OPENSPIEL)


def _is_contest(folder: Path) -> bool:
    """A contest's game runs unconfined, so a contest.toml that an entrant has sent must not make one."""
    return os.access(folder, os.R_OK) and is_contest(folder) and not (folder / "bot.toml").exists()


def _entry_around(path: Path) -> Path | None:
    """Returns the entry of a contest that the path is, or is a part of."""
    whole = Path(os.path.abspath(path))
    for each in reversed([whole, *whole.parents]) if path.exists() else ():
        is_dropped = each.parent.name.lower() == ENTRIES_FOLDER and _is_contest(each.parent.parent)
        if is_dropped and each != whole and _side(each):
            each /= whole.relative_to(each).parts[0]
        if is_dropped or (os.path.exists(each / "bot.toml") and _is_contest(each.parent)):
            return path if each == whole else each
    return None


def _side(folder: Path) -> str:
    """Returns the side whose entries a contest keeps in this folder, or ""."""
    if folder.parent.name.lower() != ENTRIES_FOLDER or not _is_contest(folder.parent.parent):
        return ""
    sides = read_contest(folder.parent.parent).format.sides
    return next((side for side in sides if folded(side) == folded(folder.name)), "")


def _subject(path: Path, is_bot: bool) -> Path:
    """Returns what to check: for a game's folder its file, and for a bot's or a contest's file its folder."""
    if path.is_dir():
        is_other = is_bot or (path / "bot.toml").exists() or is_contest(path)
        return path / "game.py" if (path / "game.py").is_file() and not is_other else path
    of_a_bot = (path.parent / "bot.toml").exists() and (is_bot or path.name != "game.py")
    is_part = of_a_bot or path.name.lower() in CONTEST_FILES
    return path.parent if path.is_file() and is_part else path


def _is_game_file(path: Path) -> bool:
    if path.suffix.lower() != ".py" or not path.is_file():
        return False
    source = checked_file(path).read_bytes()
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return b"matchyard" in source  # loading it names the line, and runs nothing
    if any(isinstance(node, ast.FunctionDef) and node.name == "choose" for node in tree.body):
        return False
    modules = [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    names = modules + [node.name for node in ast.walk(tree) if isinstance(node, ast.alias)]
    return any(name.partition(".")[0] in ("matchyard", "definition") for name in names)


def _check_game_file(path: Path, options: str, access: Access) -> None:
    """An entrant can make a file look like a game, so this command runs again in a sandbox to load it."""
    if not access.confined or confinement.obstacle():
        _check_rules(catalog.find_game(f"{path}{options}"))
        return
    access = structs.replace(access, read=(*access.read, os.path.abspath(path), os.path.abspath(path.parent)))
    words = [sys.executable, "-P", "-m", "matchyard", "check", "--unconfined", "--", f"{path}{options}"]
    with Sandbox.acquire(Snapshot({}), access, BUILD_RAM_MB, building=True) as sandbox:
        reply = Process(sandbox, in_folder(Path.cwd(), words)).finish(BUILD_SECONDS)
    if reply.text:
        say(reply.text)
    if reply.violation or reply.status:
        how = reply.failure.detail
        problem = f"{path}: its check {how}." if reply.cut_off or not reply.log else reply.log.rstrip()
        is_denied = reply.violation or "PermissionError" in problem or "ModuleNotFoundError" in problem
        raise Mistake(problem + "\nIt ran confined. If you trust it, add --unconfined." * bool(is_denied))


def _check_rules(loaded: LoadedGame) -> None:
    bots = catalog.load_game(loaded.definition, loaded.game, loaded.source, check_game(loaded)).bots
    say(f"{loaded.text}: OK in {GAMES_CHECKED} random games. Its bots: {', '.join(bots)}.")
    for warning in filter(None, [leak_warning(loaded.game), brain_warning(loaded)]):
        say(warning, "bold")
    if bots.keys() != loaded.bots.keys():
        say("So that no others are offered, annotate what `turn` returns, as in `-> Choice | Chance`.")


def _check_warrior(path: Path, game: str | None) -> None:
    for format in map(formats.find, [game] if game else formats.names()):
        if format.suffixes and (game or path.suffix.lower() in format.suffixes):
            show_warnings([format.read_entry(str(path), Terms())])
            say(f"{path}: OK for {game or format.name}.")
            return
    raise no_entry(path)


def _check_contest(contest: Contest, folder: Path) -> None:
    """Fails if an entry is sidelined. An entry's faults in play are its own affair."""
    contest = contest.admitted()
    show_warnings(contest.entries)
    games, terms = scheduler_for(plan_of(contest, 0)).total, contest.terms
    if (loaded := contest.format.game) and loaded.source:
        _check_rules(loaded)
    for remark in contest.format.remarks():
        say(remark)
    for program in contest.programs:
        _tell(check_program(program, contest.format, terms), contest.format, program)
    if contest.sidelined:
        raise Mistake("\n".join(f"{name} is sidelined. {why}" for name, why in contest.sidelined.items()))
    say(
        f"{folder}: ready to run {counted(games, contest.format.unit)} of {contest.format.text} "
        + (f"between {len(contest.entries):,} entries." if len(contest.entries) > 1 else "for 1 entry.")
    )


def _check_bot(home: Path, options: str, game: str | None, move_time: float | None, terms: Terms) -> bool:
    around, name = home.absolute().parent if is_loose(home) else home.resolve().parent, entry_name(home)
    around = around.parent if (side := _side(around)) else around
    around = around.parent if around.name.lower() == ENTRIES_FOLDER else around
    is_entered = game is None and is_contest(around)
    if is_entered:
        contest = _contest_with(around, terms.access)
        taken = {*contest.sidelined, *(each.name for each in contest.entries)}
        name = f"{name} #{side}" if f"{name} #{side}" in taken else name
        if problem := contest.sidelined.get(name):
            raise Mistake(problem)
        named = [each for each in contest.programs if each.name == name and not terms.protocol]
        terms = structs.replace(contest.terms, protocol=terms.protocol or contest.terms.protocol)
        tried = [contest.format]
    else:
        named, tried = [], [formats.find(game)] if game else []
    scripts = terms.protocol or (tried[0] if tried else Format).scripts
    bot = named[0] if named else structs.replace(read_entry_path(home, scripts=scripts), side=side)
    bot = with_harness(bot, terms.harnesses)
    bot, tried = with_options(bot, options), tried or [*map(GameFormat, _games_for(bot.protocol))]
    terms = structs.replace(
        terms, limits=structs.replace(terms.limits, move_time=move_time or terms.limits.move_time)
    )
    failures = []
    for format in tried:
        if format.suffixes:
            raise Mistake(f"{home}: {format.name} takes no bots. Name the bot's game with --game.")
        checkup = or_mistake(check_program, bot, format, terms)
        if isinstance(checkup, BuildFailed):
            raise checkup
        if isinstance(checkup, Mistake):
            raise Mistake(f"{checkup}\n{_other_protocol(home, bot, format, terms.access)}".rstrip())
        if checkup.problem is None:
            _tell(checkup, format, bot)
            return True
        failures.append((checkup, format))
    for checkup, format in failures:
        _tell(checkup, format, bot)
    has_moved = any(checkup.moves for checkup, _ in failures)
    if not has_moved and (advice := _other_protocol(home, bot, tried[0], terms.access)):
        say(advice, "bold")
    elif game is None and not is_entered:
        say("If it is for another game, name that with --game.")
    return False


def _other_protocol(home: Path, bot: Program, format: Format, access: Access) -> str:
    """Tries a bot that has made no move in the other protocols. Returns advice if it plays in one."""
    has_settings = bot.run.origin != str(home)
    for name in protocols.names() if format.game and not bot.harness else ():
        other = structs.replace(bot, protocol=name) if has_settings else read_entry_path(home, scripts=name)
        is_for_game = format.game and protocols.find(name).plays(format.game)
        games = [format.game] if format.game and is_for_game else _games_for(name)
        for loaded in games if other.protocol == name != bot.protocol else ():
            if speaks(other, loaded, access):
                how = (
                    f'write protocol = "{name}" in its bot.toml' if has_settings else f"add --protocol {name}"
                )
                return f"It plays {loaded.text} in the protocol {name}, so {how}."
    return ""


def _games_for(protocol: str) -> list[LoadedGame]:
    """Returns the usual game if the protocol can play it, or else all those that it can."""
    plays = protocols.find(protocol).plays
    usual = catalog.find_game(USUAL_GAME)
    return [usual] if plays(usual) else list(filter(plays, map(catalog.find_game, catalog.game_names())))


def _tell(checkup: Checkup, format: Format, bot: Program) -> None:
    heading = f"{checkup.name} ({f'{bot.protocol}, ' * bool(format.game)}{format.text})"
    say(f"{heading}: {checkup.message}", "bold" if checkup.problem else "")
    if checkup.problem:
        print_exchange(checkup.request, checkup.reply, checkup.stderr)
