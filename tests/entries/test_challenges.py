"""What a challenge can say, and answers that play as they were written."""

import json
import shutil
from pathlib import Path

import pytest

from matchyard import Definition, Game
from matchyard.contest.arena.store import Results
from matchyard.core.definition import LoadedGame

EXAMPLES = Path(__file__).parents[2] / "examples"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
needs_java = pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")

BIDS = '''
from matchyard import Choice, Definition, Encoding, Game, Numbers, Orders, Outcome


class Bids(Game[tuple], frozen=True):
    """Each seat bids once, and scores its bid."""

    orders: bool = False
    for_points = True

    def start(self):
        return ()

    def turn(self, bids) -> Choice:
        def check(orders):
            return "too much" if sum(int(count) for _, count in orders) > 20_000 else None

        return Choice(len(bids), Orders("bid N", check) if self.orders else Numbers(0, 20_000))

    def play(self, bids, move):
        return (*bids, sum(int(order[-1]) for order in Orders.split(move)))

    def outcome(self, bids):
        return Outcome.by_points(bids, "bid") if len(bids) == 2 else None


class Plain(Encoding):
    def greeting(self, ask):
        return ["welcome"]

    def request(self, ask):
        return [ask.names[1 - ask.seat], str(ask.legal.high)]

    def move(self, reply):
        return int(reply.removeprefix("$"))


definition = Definition(name="bids", rules=Bids, encodings={"argv": Plain(), "lines": Plain()})
'''


def means(yard, entries, **keys):
    yard.write("game.py", BIDS)
    for name, text in entries.items():
        yard.write(f"entries/{name}", text)
    yard.contest(**{"game": "game.py", "builtins": [], **keys})
    result = yard.run()
    assert not result["sidelined"]
    return {name: row["mean"] for name, row in result["rows"].items()}


@pytest.mark.parametrize("batch", [1, 10])
def test_a_request_has_the_bounds_and_names_only_if_the_host_shows_them(yard, batch):
    code = (
        "import json\ndef choose(r):\n    print(json.dumps([r['legal'], r.get('names')]))\n    return 10 / 2"
    )
    bounds = {"min": 0, "max": 20_000, "step": 1}
    for names in ([None] * 2, [["a", "b"], ["b", "a"]]):
        keys = {"games_per_process": batch, "show_names": bool(names[0])}
        assert means(yard, {"a.py": code, "b.py": code}, **keys) == {"a": 5, "b": 5}
        assert sorted(json.loads(log) for log in yard.logs()) == sorted(
            [[bounds, each] for each in names] * 2
        )


@needs_node
@pytest.mark.parametrize("batch", [1, 10])
def test_a_function_returns_its_orders_as_a_list(yard, batch):
    entries = {
        "many.py": "choose = lambda request: [('bid', 1)] * 3000 + ['bid 2']",
        "none.py": "choose = lambda request: []",
        "two.js": "request => [['bid', 3], 'bid 4']",
        "over.py": "choose = lambda request: 'bid 20000; bid 1'",
    }
    found = means(yard, entries, game="game.py:orders=true", games_per_process=batch)
    assert found == {"many": 3002, "none": 0, "two": 7, "over": 0}
    details = {fault.detail for record in yard.records() for fault in record.faults}
    assert details == {'"bid 20000; bid 1" is not legal. The game says: too much'}


@pytest.mark.parametrize(
    ("protocol", "shell", "python"),
    [
        ("argv", 'echo "\\$$(($2 + ${#1} - 10))"', "import sys\nprint(len(sys.argv[1]))"),
        (
            "lines",
            'read hello; read rival; read high; echo "\\$$((high + ${#rival} - 10))"; read end',
            "assert input() == 'welcome'\nprint(len(input()), flush=True)",
        ),
    ],
)
def test_programs_read_a_games_own_encoding(yard, protocol, shell, python):
    found = means(
        yard,
        {"shell.sh": shell, "py.py": python, "odd.sh": "read; echo what; read"},
        protocol=protocol,
        show_names=True,
    )
    assert found == {"shell": 19_992.5, "py": 4, "odd": 0}


def test_a_protocol_that_the_game_lacks_is_named_with_its_line(yard):
    yard.contest(protocol="argv")
    assert 'contest.toml:4: for tictactoe, unknown protocol "argv"' in yard.refusal()


@needs_node
def test_a_javascript_answer_needs_no_name(yard):
    yard.write(
        "harness.js", "const adapt = (entry) => (request) => entry.call({ own: 1 }, request.legal.max);"
    )
    entries = {
        "bare.js": "// Bare, as in function(x)\r\nfunction (high) { return high - this.own; };\r\n",
        "helped.js": "const two = [0].map(function () { return 2; });\n"
        "function(high) { return two[0] + one(); }\nfunction one() { return 1; }",
        "arrow.js": "/* An arrow */ (high) => high / 2",
        "named.js": "function anyName(high) { return 4; }",
    }
    assert means(yard, entries, harness="harness.js") == {
        "bare": 19_999,
        "helped": 3,
        "arrow": 10_000,
        "named": 4,
    }


@needs_java
def test_a_java_answer_is_one_class_that_extends_the_hosts(yard):
    yard.write(
        "Bidder.java", "package sale; public abstract class Bidder { public abstract int bid(String rival); }"
    )
    yard.write(
        "Harness.java",
        """
        import java.util.*;
        class Harness {
            static java.util.function.Function<Map<String, Object>, Object> adapt(Class<?> entry, String name)
                    throws Exception {
                sale.Bidder bidder = (sale.Bidder) entry.getConstructor().newInstance();
                return r -> bidder.bid((String) ((List<?>) r.get("names")).get(1 - (int) r.get("seat")));
            }
        }
        """,
    )
    answer = """\ufeffpackage mine;
        public class Curious extends sale.Bidder {
            public int bid(String rival) { System.out.println(rival); return rival.length(); }
        }
    """
    entries = {"curious one.java": answer, 'Zoë "\\.py': "choose = lambda request: 1"}
    found = means(yard, entries, harness=["Harness.java", "Bidder.java"], show_names=True)
    assert found == {"curious one": 6, 'Zoë "\\': 1}
    assert yard.logs() == ['Zoë "\\'] * 2


def test_an_edit_of_an_imported_file_plays_the_games_again(yard, cli):
    yard.write("game.py", "from prices import HIGH\n" + BIDS.replace("20_000", "HIGH"))
    yard.write("entries/top.py", "choose = lambda request: request['legal']['max']")
    yard.contest(game="game.py")
    for high in (7, 8):
        yard.write("prices.py", f"HIGH = {high}")
        assert yard.run()["rows"]["top"]["mean"] == high
    assert "prices" not in cli("run", yard.folder).stderr


@pytest.fixture
def hunt(yard):
    shutil.copytree(
        EXAMPLES / "hunt", yard.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("results*")
    )
    yard.contest(game="game.py", builtins=["prey/random"], games=4, games_per_process=50)
    return yard


def test_each_entry_sits_only_on_its_side_and_jobs_change_nothing(hunt):
    shutil.copy(hunt.folder / "entries/prey/possum.py", hunt.folder / "entries/hunter")
    hunt.write(
        "entries/prey/dice.py", "import random\nchoose = lambda request: random.choice(request['legal'])"
    )
    hunt.write("entries/stray.py", "choose = lambda request: 'stay'")
    result = hunt.run("--jobs", 1)
    assert list(result["sidelined"]) == ["stray"]
    assert "entries/hunter/ or entries/prey/" in result["sidelined"]["stray"]
    hunters, others, prey = map(set, zip(*(summary.names for summary, _ in hunt.games()), strict=True))
    assert hunters == others == {"hound", "sentry", "possum #hunter"}
    assert prey == {"hare", "dice", "possum #prey", "random #prey"}
    hunt.forget()
    assert hunt.table(hunt.run("--jobs", 2)) == hunt.table(result)


def test_a_side_with_too_few_entries_is_named(hunt):
    (hunt.folder / "entries/hunter/sentry.py").unlink()
    assert 'The side "hunter" has 2 seats' in hunt.refusal()


def test_a_match_takes_each_bots_side_from_its_folder_or_its_place(hunt, cli):
    bots = "random", hunt.folder / "entries/prey/hare.py", "hunter/random"
    cli("match", hunt.folder / "game.py", *bots, "--keep", hunt.scratch)
    with Results.read(hunt.scratch) as results:
        sides = {version.name: version.side for version in results.plan.versions}
    assert sides == {"random": "hunter", "hare": "prey", "random #2": "hunter"}


@needs_node
def test_a_quick_function_that_thinks_between_moves_does_not_pay_for_its_rivals_time(yard):
    ponder = """
        const spin = "for (const end = Date.now() + 60000; Date.now() < end; );";
        new (require("worker_threads").Worker)(spin, { eval: true });
        const choose = (request) => "rock";
    """
    slow = """
        import time
        MOVES = iter(range(99))
        def choose(request):
            end = time.process_time() + 0.6 * (next(MOVES) == 6)
            while time.process_time() < end:
                pass
            return "rock"
    """
    yard.write("entries/ponder.js", ponder)
    yard.write("entries/slow.py", slow)
    yard.contest(game="rps:throws=9", builtins=[], games=1)
    yard.run()
    ((summary, record),) = yard.games()
    assert max(record.times[summary.names.index("slow")]) > 0.5
    assert max(record.times[summary.names.index("ponder")][1:]) < 0.2


def test_seats_with_no_names_are_called_after_their_sides():
    class Chase(Game, frozen=True):
        sides = ("hunter", "prey", "hunter")

    loaded = LoadedGame(Definition(name="chase", rules=Chase), Chase(), {})
    assert [loaded.seat_name(seat) for seat in range(3)] == ["Hunter 1", "Prey", "Hunter 2"]
