"""An entry as bytes, for the results to keep. Unpacking runs no code, since results may be a stranger's."""

import json
import os

import msgspec
from msgspec import structs

from matchyard.core.errors import Mistake
from matchyard.entries.entry import Entry, Program, WarriorEntry
from matchyard.sandbox.snapshot import Snapshot

_KINDS: dict[str, type[Entry]] = {"program": Program, "warrior": WarriorEntry}
_File = tuple[bytes, bytes | None, bool]  # its path, its content or target, and whether it is a link


def pack_entry(entry: Entry) -> bytes | None:
    """The entry as it was submitted. None for a bot that plays in process, which has no files."""
    kind = next((name for name, each in _KINDS.items() if type(entry) is each), None)
    if kind is None:
        return None
    files: list[_File] = []
    if isinstance(entry, Program):
        for name, item in entry.files.items.items():
            files.append(
                (
                    os.fsencode(name),
                    os.fsencode(item) if isinstance(item, str) else item,
                    isinstance(item, str),
                )
            )
        entry = structs.replace(entry, files=Snapshot({}), built=None)
    # The standard library's JSON, unlike msgspec's, can write a path that is not UTF-8.
    return msgspec.msgpack.encode((kind, json.dumps(msgspec.to_builtins(entry)), files))


def unpack_entry(packed: bytes) -> Entry:
    try:
        kind, fields, files = msgspec.msgpack.decode(packed, type=tuple[str, str, list[_File]])
        entry = msgspec.convert(json.loads(fields), _KINDS[kind])
    except (ValueError, KeyError, RecursionError):
        raise Mistake("the results' copy of an entry is damaged.") from None
    items = {
        os.fsdecode(name): os.fsdecode(item or b"") if is_link else item for name, item, is_link in files
    }
    if any(part in ("", ".", "..") for name in items for part in name.split("/")):
        raise Mistake("the results' copy of an entry has a path that leads out of its folder.")
    return structs.replace(entry, files=Snapshot(items), built=None) if isinstance(entry, Program) else entry
