import json
import pickle

import pytest

from matchyard.catalog import find_game
from matchyard.core.errors import Mistake
from matchyard.core.referee import Referee
from matchyard.learning.brains import Brain, brain_path
from matchyard.learning.training import Training
from matchyard.learning.userdata import user_file, write_atomically

LOADED = find_game("tictactoe")
GAME = LOADED.game
# As the first release saved it. It must open in every later one.
FORMAT_1 = (
    '{"format":1,"game":"tictactoe","rules":1,"games":1,"check":944746601,'
    '"boxes":{"223331211":[["5","7","8"],[7,0,4],[1,1,0],[2,0,2]]}}'
)


def train(path=None, games=50, name="tictactoe"):
    brain = Brain(name, find_game(name).game, path)
    Training(brain.learner, 1).play(games)
    brain.save()
    return brain


def test_a_brain_comes_back_as_it_was_saved(tmp_path):
    saved = train(tmp_path / "a folder" / "bräin.json")
    loaded = Brain("tictactoe", GAME, saved.path).learner
    assert (loaded.boxes, loaded.games) == (saved.learner.boxes, 50)
    assert [path.name for path in saved.path.parent.iterdir() if path.suffix != ".lock"] == ["bräin.json"]


def test_format_1_opens(tmp_path):
    (tmp_path / "brain").write_text(FORMAT_1)
    assert Brain("tictactoe", GAME, tmp_path / "brain").learner.boxes["223331211"].beads == [7, 0, 4]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "truncated"),
        (FORMAT_1[:90], "truncated"),
        (FORMAT_1.replace("[7,", "[8,"), "have changed"),
        (FORMAT_1.replace("[7,", "["), "one number of each kind"),
        (FORMAT_1.replace('"format":1', '"format":2'), "later release"),
        (FORMAT_1.replace("tictactoe", "misere"), "trained on misere"),
        ("[1, 2]", "Expected `object`"),
        ('{"a":' + "[" * 100_000, "(recursion|truncated)"),  # Python 3.14 can nest this deep
        ('{"name": "notes"}', '"name" is not the ID'),
        ('{"111111111": [1, 2, 3]}', "position 111111111: .*length"),
        ('{"111111111": [1, 1, 1, 1, -1, 1, 1, 1, 1]}', ">= 0"),
        ('{"111111111": [1, 1, 1, 1, 0.5, 1, 1, 1, 1]}', "multiple of 1"),
        ('{"222222222": [1, 1, 1, 1, 1, 1, 1, 1, 1]}', "none of its IDs"),
    ],
    ids=range(13),
)
def test_a_damaged_file_is_refused_and_left_alone(tmp_path, content, problem):
    path = tmp_path / "brain.json"
    path.write_text(content)
    with pytest.raises(Mistake, match=f"brain.json: .*{problem}"):
        train(path)
    assert path.read_text() == content


def test_weights_are_read_as_people_save_them_and_stay_weights(tmp_path):
    path = tmp_path / "weights.json"
    table = {"111111111": [0, 0, 0, 0, 2.0, 0, 0, 0, 0], "222331111": [0] * 9}
    path.write_text(json.dumps(table, indent=2), encoding="utf-8-sig", newline="\r\n")
    brain = Brain("tictactoe", GAME, path)
    assert [move for move, beads in brain.learner.beads(GAME.start()).items() if beads] == ["4"]
    brain.save()
    assert json.loads(path.read_text())["111111111"] == table["111111111"]


@pytest.mark.parametrize("name", ["tictactoe", "scrabble"])
def test_an_export_has_every_open_position_and_reads_back(tmp_path, name):
    brain = train(name=name)
    brain.export(tmp_path / "weights.json")
    again = Brain(name, brain.learner.game, tmp_path / "weights.json").learner.boxes
    assert len(again) == 4520
    assert all(box.beads == brain.learner.boxes[key].beads for key, box in again.items())


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    (tmp_path / "file").write_text("old")
    monkeypatch.setattr("os.fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(tmp_path / "file", b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_no_text_names_a_file():
    assert user_file("brains", "../../x").parent == user_file("brains", "x").parent
    for option in ("brain", "path", "file"):
        with pytest.raises(Mistake, match="unknown option"):
            LOADED.bot(f"menace:{option}=brain.json")


def test_the_key_of_stored_results_is_as_released():
    assert repr(LOADED.bot("menace")) == "Menace(shelf=Shelf('tictactoe'))"


def test_menace_does_not_learn_by_playing():
    before = train().path.read_bytes()
    Referee(GAME, 0).play_out([LOADED.bot("menace"), LOADED.bot("hard")])
    assert brain_path("tictactoe", GAME).read_bytes() == before


def test_a_contest_plays_the_brain_that_it_hashed():
    train()
    bot = LOADED.bot("menace")
    name, fingerprint, shown = repr(bot), bot.fingerprint(), bot.describe(GAME.start())
    assert LOADED.bot("menace").fingerprint() == fingerprint
    train()
    assert LOADED.bot("menace").fingerprint() != fingerprint
    copy = pickle.loads(pickle.dumps(bot)).fresh()
    assert (repr(copy), copy.fingerprint(), copy.describe(GAME.start())) == (name, fingerprint, shown)
