"""Against what pMARS printed for published warriors."""

import pytest


@pytest.mark.parametrize("name", ["listings.jsonl", "battles.jsonl"])
def test_published_warriors_print_what_pmars_prints(name, recorded, mars):
    cases = recorded(name)
    assert len(cases) > 200
    for case in cases:
        printed = mars("--jobs", 1, *case["args"]).stdout_bytes.decode("latin-1")
        assert printed == case["stdout"], case["args"]


def test_sources_that_other_assemblers_got_wrong(recorded, mars, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for case in recorded("cases.jsonl"):
        (tmp_path / "w.red").write_text(case["source"])
        done = mars(*case["args"])
        assert (done.exit_code, done.stdout) == ((0, case["stdout"]) if case["stdout"] else (3, "")), case
