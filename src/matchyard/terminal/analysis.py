"""An analysis as a heatmap and a ranking. Colour runs from orange to blue, and only repeats the text."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from matchyard.core.bot import Analysis, Ask, MoveScore
from matchyard.core.definition import LoadedGame
from matchyard.core.game import Move
from matchyard.core.text import counted, printable
from matchyard.search.values import describe, preference
from matchyard.terminal.board import draw_board

# From the 256-colour palette, worst first. Only a proven result gets the strong colour at either end.
LOSS, WIN = "bold black on color(208)", "bold color(231) on color(26)"
ESTIMATES = [f"black on color({number})" for number in (215, 222, 230, 252, 195, 153, 111)]
EDGES = (-0.35, -0.12, -0.03, 0.03, 0.12, 0.35)


def draw_analysis(loaded: LoadedGame, ask: Ask[Any], analysis: Analysis) -> RenderableType:
    parts: list[RenderableType] = [Text(printable(f"{loaded.seat_name(ask.seat)} to move.")), Text()]
    if loaded.definition.board and loaded.is_state(ask.state):
        board = loaded.definition.board(loaded.game, ask.state)
        parts += [draw_board(board, ask.legal, heatmap(analysis)), Text()]
    work = [f"{counted(analysis.nodes, 'node')}"]
    if analysis.cutoffs or analysis.table_hits:
        work += [f"{analysis.cutoffs:,} cut-offs", f"{analysis.table_hits:,} table hits"]
    summary = f"Best: {printable(analysis.best)}. {', '.join(work)}, {analysis.seconds:.2f} s."
    return Group(*parts, *_ranking(analysis), Text(), Text(summary))


def heatmap(analysis: Analysis) -> dict[Move, Text]:
    """Labels each move: W7 is a win in 7 plies, L a loss, D a draw, and a number an estimate."""
    return {
        each.move: Text(
            f"{each.result[0].upper()}{each.plies or ''}" if each.result else describe(each), _style(each)
        )
        for each in analysis.moves
    }


def _style(score: MoveScore) -> str:
    if score.result in ("win", "loss"):
        return WIN if score.result == "win" else LOSS
    return ESTIMATES[sum(score.score > edge for edge in EDGES)]


def _ranking(analysis: Analysis) -> Iterator[Text]:
    """Yields a line for each score, the best first, with the moves that have it."""
    width = max(len(describe(each)) for each in analysis.moves)
    for words, alike in groupby(sorted(analysis.moves, key=preference, reverse=True), describe):
        scores = list(alike)
        basis = "proven" if scores[0].result else "estimate"
        moves = printable(" ".join(each.move for each in scores))
        yield Text.assemble(f"{basis:10}", (words.ljust(width), _style(scores[0])), "  ", moves)
