"""The registry's tables, and the migration from format 1.

The tables hold what happened: who sent what, each verdict, withdrawal, removal and challenge.
Who plays is never stored. `lineup.py` derives it from these facts and the current rules.
"""

import json

from matchyard.contest.arena.store.database import Database

FORMAT = 2
HOST = 1
"""The host's id among the entrants."""
_SCHEMA = f"""
PRAGMA user_version = {FORMAT};
CREATE TABLE IF NOT EXISTS state (
    json TEXT NOT NULL,
    changes INTEGER NOT NULL DEFAULT 0,  -- grows with all that a page may show
    field_changes INTEGER NOT NULL DEFAULT 0  -- random, and drawn again with all that bears on who plays
);
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE,
    token TEXT UNIQUE,  -- its SHA-256. NULL once it is revoked
    identity TEXT NOT NULL DEFAULT ''  -- from a roster, as in "email:ada@example.org"
);
INSERT INTO entrants (id, name, folded) VALUES ({HOST}, 'The host', 'the host');
CREATE TABLE revoked (token TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE entries (  -- a name never passes to another entrant
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE,
    entrant INTEGER NOT NULL REFERENCES entrants,
    in_folder TEXT,  -- a digest of what the contest's folder holds under this name
    is_removed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX entries_by_entrant ON entries (entrant);
CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES entries,
    version INTEGER NOT NULL,
    time REAL NOT NULL,
    edition TEXT NOT NULL,  -- random
    kind TEXT NOT NULL,
    filename TEXT NOT NULL,
    content TEXT NOT NULL REFERENCES contents,
    copy_of INTEGER,  -- a version of the same entry
    side TEXT NOT NULL DEFAULT '',
    by_host INTEGER NOT NULL DEFAULT 0,  -- whether the host entered it in the entrant's name
    is_pasted INTEGER NOT NULL DEFAULT 0,
    form TEXT NOT NULL DEFAULT '',  -- the random key of the form that sent it
    accepted INTEGER,  -- NULL until it is checked
    withdrawn_after INTEGER,  -- once it is withdrawn, the hill's last challenger at the time, or 0
    packed TEXT REFERENCES contents,  -- the entry that was read from it
    build_log TEXT REFERENCES contents,
    message TEXT NOT NULL DEFAULT '',
    log TEXT NOT NULL DEFAULT '',
    UNIQUE (entry, version)
);
CREATE INDEX waiting ON submissions (id) WHERE accepted IS NULL;
CREATE TABLE challenges (
    id INTEGER PRIMARY KEY,
    challenger INTEGER NOT NULL REFERENCES submissions,
    hill TEXT,  -- its size and its members, as in "3: 1 4 7". NULL for a report from format 1
    terms TEXT,  -- NULL, unless some could not play on these terms, so that the outcome holds for no others
    staying TEXT NOT NULL DEFAULT '[]',  -- JSON: the submissions that stay on the hill
    report TEXT  -- JSON. NULL if the challenger could not play
);
CREATE INDEX challenges_by_challenger ON challenges (challenger);
CREATE TABLE digests (  -- by which the results know a submission
    digest TEXT PRIMARY KEY,
    submission INTEGER NOT NULL REFERENCES submissions
) WITHOUT ROWID;
CREATE INDEX digests_by_submission ON digests (submission);
CREATE TABLE unrated (
    id INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    form TEXT NOT NULL,
    own INTEGER NOT NULL REFERENCES submissions,
    rival INTEGER REFERENCES submissions,
    builtin TEXT,  -- in place of a rival
    games TEXT,  -- JSON: their ids in the results. NULL until they are played
    problem TEXT NOT NULL DEFAULT ''
);
CREATE INDEX unrated_by_own ON unrated (own);
CREATE INDEX unplayed ON unrated (id) WHERE games IS NULL;
CREATE TABLE IF NOT EXISTS contents (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS published (id INTEGER PRIMARY KEY, json BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS ratings (
    submission INTEGER REFERENCES submissions,
    step TEXT,
    time REAL NOT NULL,
    rating REAL NOT NULL,
    low REAL NOT NULL,
    high REAL NOT NULL,
    PRIMARY KEY (submission, step)
) WITHOUT ROWID
"""
_SET_ASIDE = """
CREATE TABLE old_entrants AS SELECT * FROM entrants;
CREATE TABLE old_entries AS SELECT * FROM entries;
CREATE TABLE old_submissions AS SELECT * FROM submissions;
DROP TABLE entrants;
DROP TABLE entries;
DROP TABLE submissions
"""
_KEPT = "id, entry, version, time, edition, kind, filename, content, copy_of, accepted, packed, message, log"
_CARRY_OVER = f"""
REPLACE INTO entrants SELECT *, '' FROM old_entrants;
INSERT INTO entries SELECT id, name, folded, entrant, in_folder, absence = 'removed' FROM old_entries;
INSERT INTO submissions ({_KEPT}) SELECT {_KEPT} FROM old_submissions;
UPDATE submissions SET withdrawn_after = 0
    WHERE accepted NOT NULL AND entry IN (SELECT id FROM old_entries WHERE absence = 'withdrawn');
INSERT INTO challenges (challenger, report)
    SELECT id, challenge FROM old_submissions WHERE challenge NOT NULL;
DROP TABLE old_entrants;
DROP TABLE old_entries;
DROP TABLE old_submissions
"""


def create(database: Database, state: str) -> None:
    database.run_script(_SCHEMA)
    database.execute("INSERT INTO state (json, field_changes) VALUES (?, random())", (state,))


def migrate(database: Database) -> None:
    """Turns format 1 into format 2, inside the caller's transaction."""
    state = json.loads(database.value("SELECT json FROM state"))
    size = state["rules"]["size"]
    ages = dict(database.execute("SELECT playing, age FROM entries WHERE playing = on_hill"))
    if size and len(ages) <= size:  # format 1 kept the hill, but not all that led to it
        query = (
            "SELECT max(submissions.id) FROM submissions JOIN entries ON entries.id = entry "
            "WHERE accepted AND absence = 'pushed off' GROUP BY entry"
        )
        state["first_hill"] = {"size": size, "ages": ages, "pushed_off": database.column(query)}
    for script in (_SET_ASIDE, _SCHEMA, _CARRY_OVER):
        database.run_script(script)
    database.execute("UPDATE state SET json = ?, field_changes = random()", (json.dumps(state),))
