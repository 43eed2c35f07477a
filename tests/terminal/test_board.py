from rich.console import Console
from rich.text import Text

from matchyard.core.board import Board, Cell
from matchyard.terminal.board import draw_board


def drawn(board, *arguments, width=80):
    screen = Console(width=width, color_system=None)
    with screen.capture() as captured:
        screen.print(draw_board(board, *arguments))
    return captured.get().splitlines()


def free(name):
    return Cell(moves=(name,), name=name)


def test_without_colour_marks_lit_cells_legal_cells_and_gaps_all_differ():
    board = Board([[Cell("X", 0), Cell("O", 1, lit=True), None, free("3"), free("4")]], "X to move")
    assert drawn(board, ["3"]) == [" X [O]    3  ·", "X to move"]


def test_blocks_are_ruled_off():
    board = Board([[Cell("X")] * 4] * 2, block=(1, 2))
    assert drawn(board) == [" X  X │ X  X", "──────┼──────", " X  X │ X  X"]


def test_a_long_row_is_cut_into_strips_that_fit():
    names = [str(cell) for cell in range(100)]
    lines = drawn(Board([[free(name) for name in names]]), names, width=50)
    assert [line.split() for line in lines if line] == [names[at : at + 10] for at in range(0, 100, 10)]


def test_a_wide_mark_wraps_inside_its_cell():
    assert drawn(Board([[Cell("x1 o2 x3 o4 x5"), Cell("O")]])) == [" x1 o2 x3 o4 │      O", "      x5     │"]


def test_an_overlay_names_the_move_where_a_cell_has_several():
    overlay = {"0": Text("W"), "S1": Text("D"), "O1": Text("L")}
    assert drawn(Board([[free("0"), Cell(moves=("S1", "O1"))]]), (), overlay) == [
        "   W  │ S1 D",
        "      │ O1 L",
    ]


def test_a_games_text_cannot_drive_the_terminal():
    assert drawn(Board([[Cell("\x1b[2J")]], "[red]\x07")) == [r" \x1b[2J", r"[red]\x07"]
