"""Holds what an entrant sends or withdraws to the contest's rules, and names an entry that has no name."""

from pathlib import PureWindowsPath

from msgspec import structs

from matchyard.contest.arena.contest import MAX_ENTRIES
from matchyard.contest.arena.store.rows import content_hash
from matchyard.contest.entries.reading import file_stem, folded
from matchyard.contest.entries.settings import MAX_TEXT
from matchyard.contest.hosting import submissions
from matchyard.contest.hosting.entrants import MAX_NAME, Entrant, checked_name
from matchyard.contest.hosting.registry import HOST, Refusal, Registry, State
from matchyard.contest.hosting.submissions import MAX_UPLOAD, Enrolled, Origin, Submission

MAX_VERSIONS = 1_000  # of one entrant, in all their entries
MAX_STORED = 256 * 2**20  # for one entrant
MAX_WAITING = 3  # of one entrant
_PLAIN = Origin()


def upload_limit(state: State) -> int:
    return MAX_TEXT if state.takes_warriors else MAX_UPLOAD


def too_large(state: State) -> Refusal:
    what = "A warrior" if state.takes_warriors else "A submission"
    return Refusal(f"That is too large. {what} may have {upload_limit(state) >> 20} MB.", 413)


def submit(
    registry: Registry, entrant: Entrant, name: str, filename: str, sent: bytes, origin: Origin = _PLAIN
) -> Submission:
    """Stores a file as the next version. The same file again, as after a lost reply, is no new version."""
    filename = PureWindowsPath(filename).name[-100:]  # this kind of path knows both kinds of slash
    if not sent.strip():
        raise Refusal("The file is empty.", 422)
    if len(sent) > upload_limit(state := registry.state()):
        raise too_large(state)
    with registry.changing():
        origin = structs.replace(origin, side=_checked_side(registry, origin.side))
        name = checked_name(name.strip() or _usual_name(registry, entrant, filename, origin))
        enrolled = submissions.enrol(registry, entrant.id, name)
        last, same = submissions.latest(registry, enrolled.id), (content_hash(sent), filename, origin.side)
        if last and (last.content, last.filename, last.side) == same and _is_again(enrolled, last, origin):
            return last
        _require_room(registry, enrolled, origin, len(sent))
        return submissions.add_version(registry, enrolled, "upload", filename, sent, origin)


def go_back(registry: Registry, enrolled: Enrolled, number: int, form: str = "") -> Submission:
    """Enters an earlier version's file as a new version, which is checked again and meets new dice."""
    with registry.changing():
        enrolled = submissions.entry(registry, enrolled.id)
        old = submissions.version(registry, enrolled.id, number)
        origin, last = Origin(old.side, form=form), submissions.latest(registry, enrolled.id)
        if last and last.copy_of == number and _is_again(enrolled, last, origin):
            return last
        _require_room(registry, enrolled, origin, 0)
        sent = submissions.content(registry, old.content)
        return submissions.add_version(registry, enrolled, old.kind, old.filename, sent, origin, number)


def _is_again(enrolled: Enrolled, last: Submission, origin: Origin) -> bool:
    """Says whether the file of the last version, sent once more, is only a repeat of that request."""
    is_same_form = bool(origin.form) and origin.form == last.form and last.withdrawn_after is None
    return enrolled.absence != "removed" and (
        is_same_form or last.accepted is None or last.id == enrolled.playing
    )


def withdraw(registry: Registry, enrolled: Enrolled) -> None:
    """Withdraws an entry at its entrant's wish, if the contest is still open to them."""
    with registry.changing():
        _require_open(registry, submissions.entry(registry, enrolled.id), _PLAIN)
        submissions.withdraw_versions(registry, enrolled.id)


def _checked_side(registry: Registry, text: str) -> str:
    sides = {folded(side): side for side in registry.state().sides}
    if sides and folded(text.strip()) not in sides:
        raise Refusal(f"Say which side this file is for: {' or '.join(sides.values())}.", 422)
    if text and not sides:
        raise Refusal("This game has no sides. Send the file without one.", 422)
    return sides.get(folded(text.strip()), "")


def _usual_name(registry: Registry, entrant: Entrant, filename: str, origin: Origin) -> str:
    """Names an entry that was sent with no name. A whole class may send "bot.py"."""
    state, stem = registry.state(), file_stem(filename)
    present = _present(registry, entrant.id, origin.side)
    own_name = (
        f"{entrant.name[: MAX_NAME - 1 - len(origin.side)]} {origin.side}" if origin.side else entrant.name
    )
    if entrant.is_host and not origin.is_pasted:
        return stem
    if state.rules.entries_each == 1:
        return next((each.name for each in present), own_name)
    for each, last in present.items():
        if last.filename == filename and last.is_pasted == origin.is_pasted:
            return each.name
    if origin.is_pasted:
        return own_name
    # bot.js does not replace bot.py while there is room for both, nor one side's bot.py the other's.
    has_room = len(present) < state.rules.entries_each
    kept = {
        folded(each.name)
        for side in state.sides or [""]
        for each, last in _present(registry, entrant.id, side).items()
        if side != origin.side or (has_room and folded(file_stem(last.filename)) == folded(stem))
    }
    for name in (stem, f"{own_name} {stem}"[:MAX_NAME], f"{own_name} {filename}"[:MAX_NAME]):
        if folded(name) not in kept and submissions.is_free(registry, entrant.id, name):
            return name
    raise Refusal("Give this entry a name, as that of its file is taken.", 422)


def _present(registry: Registry, entrant: int, side: str) -> dict[Enrolled, Submission]:
    """Returns an entrant's entries for a side that play or wait for a check, each with its last version."""
    own = submissions.entries(registry, "entrant = ? AND NOT is_removed", entrant)
    return {
        each: last
        for each in own
        if (last := submissions.latest(registry, each.id))
        and ((each.playing and each.side == side) or (last.accepted is None and last.side == side))
    }


def _require_open(registry: Registry, enrolled: Enrolled, origin: Origin) -> None:
    if (state := registry.state()).is_closed_to(enrolled.entrant) and not origin.by_host:
        why = "The deadline has passed" if state.is_past_deadline else "The host has closed the contest"
        raise Refusal(f"{why}, so entries are closed.", 403)
    if enrolled.absence == "removed":
        raise Refusal(f'The host has removed "{enrolled.name}".', 403)


def _require_room(registry: Registry, enrolled: Enrolled, origin: Origin, size: int) -> None:
    _require_open(registry, enrolled, origin)
    if not submissions.has_place(registry, enrolled):
        raise Refusal(f"A contest may have {MAX_ENTRIES:,} entries, and this one is full.")
    if enrolled.entrant == HOST:
        return
    allowed = registry.state().rules.entries_each
    others = [
        each.name for each in _present(registry, enrolled.entrant, origin.side) if each.id != enrolled.id
    ]
    if len(others) >= allowed:
        raise Refusal(
            f"An entrant may have {allowed} {'entry' if allowed == 1 else 'entries'}"
            f"{' for each side' * bool(origin.side)}, and you have {', '.join(others)}. "
            "Send this under such a name, or withdraw one."
        )
    own = "FROM submissions WHERE entry IN (SELECT id FROM entries WHERE entrant = :1)"
    kept = f"SELECT content {own} UNION SELECT packed {own} UNION SELECT build_log {own}"
    count, stored = registry.execute(
        f"SELECT count(*), (SELECT total(length(bytes)) FROM contents WHERE hash IN ({kept})) {own}",
        {"1": enrolled.entrant},
    ).fetchone()
    unchecked = (
        "SELECT count(*) FROM submissions JOIN entries ON entries.id = entry "
        "WHERE accepted IS NULL AND entrant = ? AND NOT is_removed"
    )
    if registry.value(unchecked, enrolled.entrant) >= MAX_WAITING:
        raise Refusal(f"{MAX_WAITING} of your versions wait for their check. Send this one after.", 429)
    if count >= MAX_VERSIONS or stored + size > MAX_STORED:
        raise Refusal(f"An entrant may send {MAX_VERSIONS:,} versions, of {MAX_STORED >> 20} MB in all.")
