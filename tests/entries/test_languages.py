"""Entries with no bot.toml, in each language and as people send them."""

import gzip
import io
import os
import re
import shutil
import subprocess
import tarfile
from glob import glob
from pathlib import Path

import pytest

from matchyard import find_game
from matchyard.contest.entries.archives import zipped
from matchyard.contest.entries.languages import TABLE, installed
from matchyard.contest.entries.reading import read_entry_path
from matchyard.contest.experiments.checker import check_program
from matchyard.contest.experiments.starter import bot_files
from matchyard.contest.formats.base import Terms
from matchyard.contest.formats.game import GameFormat
from matchyard.contest.sandbox.snapshot import Size
from matchyard.contest.sandbox.system import TOOLS
from matchyard.core.errors import Mistake

THROW = find_game("rps:throws=1")


def needs(language):
    if language not in installed():
        pytest.skip(f"{TABLE[language].name} is not installed")


def problem(path, game=THROW):
    return check_program(read_entry_path(Path(path)), GameFormat(game), Terms()).problem


def zip_of(files):
    Path("sent.zip").write_bytes(zipped({name: text.encode() for name, text in files.items()}))
    return "sent.zip"


def test_the_sandbox_lets_in_every_program_that_a_language_needs():
    assert {program for language in TABLE.values() for program in language.needs} <= TOOLS.keys()


@pytest.mark.parametrize("language", TABLE)
def test_each_starter_plays_confined_as_one_file_saved_on_windows(bench, language):
    needs(language)
    files = bot_files(language, find_game("quantum"))
    (name,) = files.keys() - {"bot.toml"}
    path = Path(f"my bot{Path(name).suffix.upper()}")
    path.write_text(files[name], "utf-8-sig", newline="\r\n")
    for game in ("quantum", "airhockey:seconds=1"):  # moves with signs in them, and too many to list
        assert problem(path, find_game(game)) is None


# In each, `main` prints what a second file gives it. The third is another program, which must not be used.
SEVERAL = {
    "c": {
        "src/player.c": "#include <stdio.h>\nchar *move(void);\nint main(void) { puts(move()); }",
        "src/move.c": 'char *move(void) { return "rock"; }',
        "tests/check.c": "int main(void) {}",
    },
    "cpp": {
        "main.cpp": '#include "move.cpp"\n#include <cstdio>\nint main() { puts(move()); }',
        "move.cpp": 'const char *move() { return "rock"; }',
        "bench.cpp": "int main() {}",
    },
    "csharp": {
        "Program.cs": "class Program { static void Main() { System.Console.WriteLine(Brain.Move); } }",
        "Brain/Brain.cs": 'class Brain { public static string Move = "rock"; }',
        "obj/Debug/AssemblyInfo.cs": "not for mcs",
    },
    "go": {
        "main.go": 'package main\nimport ("fmt"; "my/bot/brain")\nfunc main() { fmt.Println(brain.R+ock) }',
        "rest.go": 'package main\nconst ock = "ock"',
        "brain/brain.go": 'package brain\nconst R = "r"',
        "go.mod": "module my/bot\ngo 1.18",
        "main_test.go": "not for a build",
    },
    "haskell": {
        "Player.hs": "import My.Move\nmain = putStrLn move",
        "My/Move.hs": 'module My.Move where\nmove = "rock"',
    },
    "rust": {
        "Cargo.toml": "",
        "src/main.rs": 'mod brain;\nfn main() { println!("{}", brain::MOVE); }',
        "src/brain.rs": 'pub const MOVE: &str = "rock";',
    },
    "lua": {"player.lua": 'io.read(); print((require "move"))', "move.lua": 'return "rock"'},
    "perl": {"player.pl": 'use Move; <STDIN>; print "$Move::it\\n"', "Move.pm": '$Move::it = "rock";'},
    "php": {"player.php": '<?php fgets(STDIN); require "move.php";', "move.php": "rock\n"},
    "ruby": {"player.rb": 'gets; require_relative "move"', "move.rb": 'puts "rock"'},
}


@pytest.mark.parametrize("language", SEVERAL)
def test_a_zip_of_several_files_needs_no_settings(bench, language):
    needs(language)
    assert problem(zip_of(SEVERAL[language])) is None


def test_comments_and_strings_leave_no_file_out_of_the_build(bench):
    files = {
        "bot.c": '#include <stdio.h>\n// #include "move.c"\nchar *move(void); int main() { puts(move()); }',
        "move.c": '/* main() calls this */ char *where = "in main()"; char *move(void) { return "rock"; }',
    }
    assert problem(zip_of(files)) is None


ROCK = 'System.out.println("rock");'
MAIN = "public static void main(String[] words)"


@pytest.mark.parametrize(
    "files",
    [
        {
            "pom.xml": "",
            "src/main/java/club/Runner.java": "package club; import club.ai.*;"
            f"class Runner {{ {MAIN} {{ Ai.go(); }} }}",
            "src/main/java/club/ai/Ai.java": "package club.ai;"
            "public class Ai { public static void go() { Aide.go(); } }",
            "src/main/java/club/ai/Others.java": "package club.ai;"
            f"class Aide {{ static void go() {{ {ROCK} }} }}",
            "src/test/java/club/AiTest.java": f"import org.junit.Test; class AiTest {{ {MAIN} {{}} }}",
        },
        {
            "Main.java": f"// Old was slow\nclass Main {{ {MAIN} {{ Board.go(); }} }}",
            "Board.java": f"\ufeffclass Board {{ static void go() {{ {ROCK} }} {MAIN} {{}} }}",
            "Old.java": "class Old { broken }",
        },
        {"a.java": f"class Bench {{ {MAIN} {{}} }} public abstract class Ann {{ {MAIN} {{ {ROCK} }} }}"},
        {"a.java": f"class Bench {{ {MAIN} {{}} }} class Player {{ {MAIN} {{ {ROCK} }} }}"},
        {"a.java": f"class Outer {{ Object c = Outer.class; static class Inner {{ {MAIN} {{ {ROCK} }} }} }}"},
    ],
    ids=["maven", "a main in each", "public", "codingame", "nested"],
)
def test_java_plays_as_people_write_it(bench, files):
    needs("java")
    assert problem(zip_of(files)) is None


def test_java_with_no_plain_main_names_the_choices(bench):
    files = {f"{name}.java": f"class {name} {{ {MAIN} {{}} }}" for name in ("Ann", "Bob")}
    with pytest.raises(Mistake, match=r"which of these to run: Ann\.java, Bob\.java"):
        read_entry_path(Path(zip_of(files)))


def jdk(is_wanted):
    """Returns the bin folder of an installed JDK whose version is wanted."""
    for path in glob("/usr/lib/jvm/*/release"):
        version = re.search(r'JAVA_VERSION="(\d+)', Path(path).read_text())
        if (
            version
            and is_wanted(int(version[1]))
            and (folder := Path(path).with_name("bin")).joinpath("javac").exists()
        ):
            return folder
    pytest.skip("no such JDK is installed")


@pytest.mark.parametrize("is_new", [True, False])
def test_a_compact_source_file_plays_or_names_the_jdk_that_it_needs(bench, monkeypatch, is_new):
    folder = jdk(lambda version: version >= 25 if is_new else 11 <= version < 25)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    bench.write(
        "my-bot.java",
        'record Throw(String it) {}\nvoid main() { IO.println(List.of(new Throw("rock")).get(0).it()); }',
    )
    done = bench.run("check my-bot.java --game rps:throws=1", status=0 if is_new else 1)
    assert ("OK" in done.stdout) if is_new else ("release version 25 not supported" in done.stderr)


def test_a_language_that_is_unknown_or_not_installed_is_named(bench, tmp_path, monkeypatch):
    bench.write("bot.zig", "")
    for line in ("check bot.zig", "match rps bot.zig random"):
        assert "bot.zig: no known language has the ending .zig" in bench.refusal(line)
    assert "no file in a known language" in bench.refusal(f"check {zip_of({'bot.zig': ''})}")
    os.mkdir("bin")
    for program in ("sh", "cc"):
        os.symlink(shutil.which(program), f"bin/{program}")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for file, name in (("bot.go", "Go"), ("bot.rb", "Ruby"), ("bot.m", "Objective-C")):
        bench.write(file, "")
        assert bench.refusal(f"check {file}").startswith(f"{file}: {name} is not installed on this machine")


def tar_of(members, path="submission.tar.gz"):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                (member.type, member.linkname), content = content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return Path(path)


def test_a_tar_is_the_same_entry_as_its_folder(bench):
    bench.write("submission/main.py", "from lib.é import choose")
    bench.write("submission/lib/é.py", "choose = lambda request: 'rock'")
    digest = read_entry_path(Path("submission")).digest()
    bench.write("submission/._main.py", "a Mac's")
    for name, inside in (("submission.tar.gz", "-C submission ."), ("submission.TGZ", "submission")):
        subprocess.run(["tar", "-czf", name, *inside.split()], check=True)
        assert read_entry_path(Path(name)).digest() == digest
    assert problem("submission.tar.gz") is None


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"../main.py": b""}, "leads out"),
        ({"/main.py": b""}, "leads out"),
        ({"main.py": (tarfile.SYMTYPE, "other")}, "is a link"),
        ({"a": b"", "main.py": (tarfile.LNKTYPE, "a")}, "is a link"),
        ({"main.py": (tarfile.FIFOTYPE, "")}, "or a device"),
        ({"a": b"", "./a": b""}, "same name"),
        ({"a": b"", "a/b": b""}, "both a file and a folder"),
        ({}, "no files"),
        ({"main.py": bytes(2**20 + 1)}, "1 MB in 10 files"),
        ({"main.py": bytes(2**23)}, "1 MB in 10 files"),
        ({str(number): b"" for number in range(11)}, "1 MB in 10 files"),
        ({str(number): (tarfile.DIRTYPE, "") for number in range(100)}, "1 MB in 10 files"),
    ],
)
def test_a_bad_tar_is_refused(bench, members, message):
    with pytest.raises(Mistake, match=message):
        read_entry_path(tar_of(members), size=Size(2**20, 10))


def test_a_damaged_tar_is_read_or_refused_but_never_a_traceback(bench):
    path = tar_of({"é/main.py": b"pass", "é/b": b"x"})
    packed, refused = path.read_bytes(), 0
    plain = gzip.decompress(packed)
    damaged = [packed[:at] for at in range(len(packed))]
    damaged += [gzip.compress(plain[:at] + b"\xff" + plain[at + 1 :]) for at in range(0, 4096, 5)]
    for content in damaged:
        path.write_bytes(content)
        try:
            assert read_entry_path(path).files.size <= 5
        except Mistake:
            refused += 1
    assert refused >= len(packed)


@pytest.mark.parametrize("language", ["python", "cpp"])
def test_a_codingame_starter_plays_as_the_one_file_that_it_is(bench, language):
    needs(language)
    steps = bench.run(f"new bot mine --protocol codingame --language {language}").stdout
    check, match = steps.partition("Next:")[2].strip().splitlines()
    (file,) = Path("mine").iterdir()
    assert "(codingame, ultimate:rules=codingame): OK" in bench.run(check.strip()).stdout
    assert bench.faults(match.strip().replace("./mine", str(file)).replace("--games 10", "--games 2")) == 0
    if language == "python":
        assert bench.json(f"compare ultimate {file} random --protocol codingame --games 2")["games"] == 2


AS_ON_CODINGAME = {
    "bot.js": """while (true) { readline(); const moves = Array.from({ length: +readline() }, readline);
        printErr(moves.length); print(moves[0]); }""",
    "bot.c": """#include <stdio.h>
        int main() { int row, column, count; while (scanf("%d%d%d", &row, &column, &count) == 3) {
        while (count--) scanf("%d%d", &row, &column); printf("%d %d a message\\n", row, column); } }""",
    "bot.py": """import sys
while sys.stdin.readline(): print([sys.stdin.readline() for _ in range(int(sys.stdin.readline()))][0])""",
}


@pytest.mark.parametrize("file", AS_ON_CODINGAME)
def test_a_codingame_bot_need_not_flush_and_has_readline(bench, file):
    Path(file).write_text(AS_ON_CODINGAME[file])
    bot = read_entry_path(Path(file), scripts="codingame")
    assert check_program(bot, GameFormat(find_game("ultimate")), Terms()).problem is None


CODINGAME = "while True:\n    input(); print([input() for _ in range(int(input()))][0], flush=True)\n"


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"bot.py": CODINGAME}, "It plays ultimate in the protocol codingame, so add --protocol codingame."),
        (
            {"bot.py": "def agent(obs): return 0"},
            "in the protocol kaggle, so add --protocol kaggle.",
        ),
        (
            {"bot.py": "import json\nwhile 1: print(json.loads(input())['legal'][0], flush=1)"},
            "--protocol jsonl",
        ),
        (
            {
                "bot/bot.py": "import sys\nint(sys.stdin.readline()[:2]); " + "input()\n",
                "bot/bot.toml": 'run = "python3 bot.py"',
            },
            "",
        ),
        (
            {
                "bot/bot.py": CODINGAME.replace("input();", "int(input()[:2]);"),
                "bot/bot.toml": 'run = "python3 bot.py"',
            },
            'write protocol = "codingame" in its bot.toml',
        ),
    ],
    ids=["codingame", "kaggle", "jsonl", "none", "a folder"],
)
def test_check_names_the_protocol_that_a_bot_does_speak(bench, files, advice):
    for name, text in files.items():
        bench.write(name, text)
    done = bench.run(f"check {next(iter(files))}", status=1)
    told = " ".join((done.stdout + done.stderr).split())
    assert advice in told
    assert ("in the protocol" in told) == bool(advice)


def test_check_finds_the_contest_around_an_entry_of_a_side(bench):
    bench.run("new game hunt --kind sides")
    assert "hare (function, hunt): OK" in bench.run("check hunt/entries/prey/hare.py").stdout
    assert "holds the entries of the side prey" in bench.refusal("check hunt/entries/prey")


def test_an_open_contest_takes_a_tar(hosted, tmp_path):
    hosted.settings()
    sent = tar_of(
        {"main.py": b"choose = lambda request: request['legal'][0]"}, tmp_path / "submission.tar.gz"
    )
    receipt = hosted.submit("Ada", sent.read_bytes(), sent.name)
    assert receipt.accepted, receipt.message
