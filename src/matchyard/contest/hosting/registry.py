"""The SQLite file of an open contest's entrants and submissions. Any number of processes may write it."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct, field, structs

from matchyard.contest.arena.settings import OpenSettings, read_settings
from matchyard.contest.arena.store import database as results
from matchyard.contest.arena.store.database import Database, connect, is_writable, make_private
from matchyard.contest.hosting import schema
from matchyard.core.errors import Mistake
from matchyard.core.text import printable

T = TypeVar("T")

FILE = "entrants.sqlite"
HOST = schema.HOST


class Refusal(Mistake):
    """A request that the contest's rules do not allow. `status` is HTTP's."""

    def __init__(self, message: str, status: int = 409) -> None:
        super().__init__(message)
        self.status = status


class FirstHill(Struct, frozen=True):
    """A hill that later challenges start from, for as long as it has this size."""

    size: int
    ages: dict[int, int]
    """By submission."""
    pushed_off: list[int]


class State(Struct, frozen=True):
    seed: int
    """Random, whatever contest.toml says, since entrants could guess a seed that a person chose."""
    cookie: str
    """The name of this contest's cookie. A browser shares cookies between the ports of a machine."""
    rules: OpenSettings = OpenSettings()
    terms_digest: str = ""
    """Changes whenever the folder's game, terms or schedule do."""
    url: str = ""
    is_paused: bool = False
    closed_by_host: bool = False
    first_game: int | None = None
    """Games with lower ids were played before the contest was opened."""
    troubles: dict[str, str] = field(default_factory=dict)
    """For the host, by the part that has each."""
    takes_warriors: bool = False
    sides: tuple[str, ...] = ()
    """The game's, each once."""
    extensions: dict[int, datetime] = field(default_factory=dict)
    """By entrant, a deadline of their own."""
    first_hill: FirstHill | None = None

    @property
    def is_past_deadline(self) -> bool:
        return self.rules.deadline is not None and datetime.now(UTC) >= self.rules.deadline

    @property
    def running_extensions(self) -> dict[int, datetime]:
        return {entrant: until for entrant, until in self.extensions.items() if until > datetime.now(UTC)}

    def is_closed_to(self, entrant: int | None) -> bool:
        """Says whether an entrant's entries can no longer change. None stands for a visitor."""
        return (self.closed_by_host or self.is_past_deadline) and entrant not in self.running_extensions

    @property
    def is_closed(self) -> bool:
        """Whether it is closed to all, so that the final is due."""
        return self.is_closed_to(None) and not self.running_extensions

    @property
    def shows_sources(self) -> bool:
        is_early = self.rules.deadline is not None and not self.is_past_deadline
        return self.rules.publish_sources and self.is_closed and not is_early


def is_hosted(folder: Path) -> bool:
    return (folder / FILE).is_file()


def refuse_hosted(folder: Path) -> None:
    """Refuses an open contest, whose table a plain run would replace with the folder's own entries."""
    if is_hosted(folder):
        raise Mistake(
            f"{folder}: this is an open contest, which the commands `host` and `run` play. "
            "`matchyard report` publishes it, and `matchyard export` writes out its entries."
        )


def shows_sources(folder: Path) -> bool:
    """Says whether a report may give away entries' code. In an open contest, `publish_sources` says."""
    if not is_hosted(folder):
        return True
    with Registry.open(folder) as registry:
        return structs.replace(registry.state(), rules=read_settings(folder).open).shows_sources


class Registry:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self.folder = database, folder
        self.execute, self.value, self.column = database.execute, database.value, database.column

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator["Registry"]:
        """Makes the file if there is none. A change is on the disk by the end of its `changing` block."""
        make_private(path := folder / FILE)
        make_private(folder / results.FILE, create=False)  # both hold the seed and the code
        with ExitStack() as stack:
            database = stack.enter_context(connect(path))
            if (format := _format(database)) > schema.FORMAT:
                raise Mistake(f"{path}: a newer matchyard wrote this (format {format}). Upgrade to read it.")
            if 0 < format < schema.FORMAT and not is_writable(path):  # as in an archive
                database.backup(database := stack.enter_context(connect(None)))
                _bring_up_to_date(database)
                database.execute("PRAGMA query_only = ON")
            database.execute("PRAGMA synchronous = FULL")
            if _format(database) < schema.FORMAT:
                _bring_up_to_date(database)
            yield cls(database, folder)

    @contextmanager
    def changing(self, *, field: bool = False) -> Iterator[None]:
        """Makes the block one transaction, or a part of the caller's.

        With `field`, who plays is derived anew after the block.
        """
        if self._database.in_transaction:
            yield
            self.execute(f"UPDATE state SET changes = changes + 1{', field_changes = random()' * field}")
        else:
            with self._database.transaction(), self.changing(field=field):
                yield

    @contextmanager
    def rehearsing(self) -> Iterator[None]:
        """Undoes the block's changes at its end."""
        with self._database.transaction():
            yield
            self._database.rollback()

    def rows(self, kind: type[T], query: str, *values: object) -> list[T]:
        """Returns a query's rows as `kind`, whose fields are its columns in order."""
        return [kind(*row) for row in self.execute(query, values)]

    def state(self) -> State:
        return msgspec.json.decode(self.value("SELECT json FROM state"), type=State)

    def set_state(self, **values: object) -> None:
        if any(getattr(self.state(), key) != value for key, value in values.items()):
            with self.changing(field="troubles" not in values):
                state = structs.replace(self.state(), **values)
                self.execute("UPDATE state SET json = ?", (msgspec.json.encode(state).decode(),))

    def set_trouble(self, part: str, message: str) -> None:
        """Notes a part's trouble, or with no message ends it. The pages themselves show a full disk."""
        if self.state().troubles.get(part, "") != (message := printable(message)):
            with suppress(sqlite3.OperationalError), self.changing():
                troubles = self.state().troubles | {part: message}
                self.set_state(troubles={each: text for each, text in troubles.items() if text})

    def revision(self) -> str:
        """Changes whenever a page may, which it also does as a deadline passes."""
        state, changes = self.state(), self.value("SELECT changes FROM state")
        return f"{changes}-{state.is_past_deadline:d}-{len(state.running_extensions)}"

    def field_revision(self) -> int:
        """Changes with all that bears on who plays. No two states of any registries share one."""
        return int(self.value("SELECT field_changes FROM state"))


def _format(database: Database) -> int:
    return int(database.value("PRAGMA user_version"))


def _bring_up_to_date(database: Database) -> None:
    database.execute("PRAGMA journal_mode = WAL")
    with database.transaction():
        if not _format(database):  # another process may have been quicker
            state = State(secrets.randbits(63), f"matchyard-{secrets.token_hex(4)}")
            schema.create(database, msgspec.json.encode(state).decode())
        elif _format(database) < schema.FORMAT:
            schema.migrate(database)
