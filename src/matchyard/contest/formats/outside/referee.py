"""The format of a referee that a TOML file names, such as one of CodinGame's."""

import os
import platform
import shutil
import threading
import weakref
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from matchyard.contest import protocols
from matchyard.contest.entries.builds import BUILD_SECONDS
from matchyard.contest.entries.commands import interpreted_file
from matchyard.contest.entries.entry import Command, Entry, Program, digest_of
from matchyard.contest.entries.finding import strays
from matchyard.contest.entries.reading import normal_name
from matchyard.contest.entries.settings import SettingsFile, read_command
from matchyard.contest.formats.base import Seat, Terms
from matchyard.contest.formats.outside.base import SHOWN_LINES, OutsideFormat, Ruling
from matchyard.contest.formats.outside.contracts import CONTRACTS, Launch, takes_seed
from matchyard.contest.formats.outside.referee_data import NO_DATA, RefereeData
from matchyard.contest.formats.outside.referee_files import counted_files, read_files, stamps, write_files
from matchyard.contest.formats.outside.running import in_folder, referee_sandbox
from matchyard.contest.formats.outside.seats import Seated
from matchyard.contest.sandbox.process import Process
from matchyard.contest.sandbox.sandbox import Access
from matchyard.contest.sandbox.snapshot import Snapshot
from matchyard.core.errors import HostError, Mistake
from matchyard.core.options import join_options, split_options, with_options

Players = Annotated[int, Meta(ge=1, le=10)]  # ###End has one digit for each
_unpacking = threading.Lock()


class RefereeSettings(Struct, frozen=True):
    run: str | None = None
    build: str | None = None
    protocol: Literal["brutaltester", "brutaltester-old", "psyleague"] | None = None
    players: Players = 2
    timeout: Annotated[float, Meta(ge=0.01, le=86_400)] = 10.0
    seeded: bool | None = None
    files: tuple[str, ...] | None = None


class Rules(Struct, frozen=True):
    """A game that an outside referee plays."""

    players: Players = 2


class RefereeFormat(OutsideFormat):
    keys = frozenset({"move_time", "time_margin", "ram_mb", "memory", "read"})
    scripts = None

    def __init__(self, name: str, rules: Rules, program: "_Referee | None") -> None:
        """Stored games are shown with no `program`."""
        self.name, self.rules, self.seats, self._program = name, rules, rules.players, program
        self.text = join_options(name, rules, Rules())

    @classmethod
    def named(cls, file: str, options: str, folder: Path | None) -> "RefereeFormat":
        program = None if folder is None else _Referee(folder / os.path.expanduser(file))
        name, given = normal_name(Path(file).name), split_options(options)[1]
        rules = with_options(name, Rules(program.settings.players if program else 2), given)
        if program:
            program.check_players(rules.players)
        return cls(name, rules, program)

    @property
    def program(self) -> "_Referee":
        if self._program is None:
            raise Mistake(f"{self.name}: name the referee's file by its path.")
        return self._program

    def complete(self, terms: Terms) -> Terms:
        terms = super().complete(terms)
        self.program.prepare(self.seats)
        return terms

    def key(self, terms: Terms) -> str:
        return digest_of(self.program.digest, self.seats, terms.limits)

    def remarks(self) -> list[str]:
        unseeded = "It takes no seed, so the games of a pair may start differently."
        return [] if self.program.launch().is_seeded else [unseeded]

    def strays(self, folder: Path, names: Sequence[str]) -> str:
        paths = [self.program.folder / name for name in (".", *self.program.files)]
        return strays(
            folder, [*names, *(Path(os.path.relpath(path, folder) + "/x").parts[0] for path in paths)]
        )

    def admit(self, entry: Entry, terms: Terms) -> Entry:
        if isinstance(entry, Program) and protocols.find(entry.protocol).hosted_file(entry.run.words):
            raise Mistake(
                f"{entry.run.origin}: this game's referee talks to a program on its stdin and stdout. "
                'Remove the protocol, and give a whole command, as in run = "python3 bot.py".'
            )
        return super().admit(entry, terms)

    def rule(self, seats: Sequence[Seat], seated: dict[int, Seated], seed: int) -> Ruling:
        launch, data = self.program.launch(), self.program.data
        with data.noting() if data and launch.folder == self.program.folder else nullcontext():
            return CONTRACTS[self.program.protocol](launch, list(seated.values()), seed)


class _Referee:
    """The program that a referee's file describes. It runs in that file's folder."""

    def __init__(self, path: Path) -> None:
        file = SettingsFile(path, RefereeSettings())
        self.settings, self.folder = file.values, path.absolute().parent
        if file.values.run is None:
            raise Mistake(f'{path}: it needs a line such as run = "java -jar referee.jar".')
        if file.values.protocol is None:
            raise Mistake(f"""{path}: it needs a line protocol = "{'" or "'.join(CONTRACTS)}".""")
        self.protocol = file.values.protocol
        self._run = read_command(file.values.run, file.where("run"))
        self._build = file.command("build")
        self._machine, self._copy = platform.node(), ""
        self._launch: Launch | None = None
        self.files, self.digest = self._read(), ""
        self.data: RefereeData | None = None
        self._name = path.name

    def check_players(self, players: int) -> None:
        run = self.settings.run or ""
        named = [f"%P{number}%" in run for number in range(1, 11)]
        is_right = "%ALL_PLAYERS%" in run or named == [number < players for number in range(10)]
        if self.protocol == "psyleague" and not is_right:
            blanks = " ".join(f"%P{number + 1}%" for number in range(players))
            raise Mistake(f"{self._run.origin}: for {players} players, the command needs just {blanks}.")
        if self.protocol == "psyleague" and "%DIR%" in run:
            raise Mistake(f"{self._run.origin}: %P1% is a whole path here. Remove %DIR%/, and any ending.")

    def prepare(self, players: int) -> None:
        """Builds the referee, and finds out whether it takes a seed."""
        if self._launch:
            return
        is_listed = self.settings.files is not None
        before = stamps(self.folder) if self._build and not is_listed else set()
        self._make(self.folder)
        self.files = self._read()
        launch = Launch(self._run.words, self.folder, self.settings.timeout)
        if (is_seeded := self.settings.seeded) is None:
            is_seeded = self.protocol != "brutaltester-old" or takes_seed(launch, players)
        counted = counted_files(self.files, is_built=bool(self._build))
        code = Snapshot(dict(counted)).digest()
        self.digest = digest_of(self.protocol, self._run.words, self.settings.build, is_seeded, code)
        if not is_listed:
            made = [name for name, _ in stamps(self.folder) - before] if self._build else []
            self.data = RefereeData(self.folder, self.digest, [self._name, *counted, *made])
            if self.data.digest != NO_DATA:
                self.digest = digest_of(self.digest, self.data.digest)
        self._launch = structs.replace(launch, is_seeded=is_seeded)

    def launch(self) -> Launch:
        """Returns how to start it.

        On another machine, the referee runs in a copy of its files, which is built there.
        """
        assert self._launch
        if platform.node() == self._machine and self.folder.is_dir():
            return self._launch
        with _unpacking:
            if not self._copy:
                folder = Path(mkdtemp(prefix="matchyard-referee-"))
                weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
                write_files(self.files, folder)
                self._make(folder)
                self._copy = str(folder)
        return structs.replace(self._launch, folder=Path(self._copy))

    def _read(self) -> dict[str, bytes]:
        words = [*self._run.words[1:], *(self._build.words[1:] if self._build else ())]
        words += [each.words[0] for each in (self._run, self._build) if each and each.words[0][0] != "/"]
        return read_files(self.folder, self.settings.files, words)

    def _make(self, folder: Path) -> None:
        if self._build:
            _check_command(self._build, folder)
            with referee_sandbox() as sandbox:
                process = Process(sandbox, in_folder(folder, self._build.words), merge_output=True)
                reply = process.finish(BUILD_SECONDS)
            if reply.violation or reply.status:
                output = "".join(f"\n    {line}" for line in reply.log.splitlines()[-SHOWN_LINES:])
                raise HostError(f"{self._build.origin}: the referee's build {reply.failure.detail}.{output}")
        _check_command(self._run, folder)


def _check_command(command: Command, folder: Path) -> None:
    program, script = command.words[0], interpreted_file(command.words)
    if not os.path.isfile(folder / program) and ("/" in program or not Access(False).locate(program)):
        raise HostError(f'{command.origin}: the program "{program}" is neither on PATH nor in {folder}.')
    if script and "." in script and not os.path.exists(folder / script):
        raise HostError(f"{command.origin}: there is no {script} in {folder}.")
