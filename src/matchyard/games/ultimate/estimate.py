# cython part
"""A static estimate: each side's chance of each board, combined along the master's lines."""

import cython
from cython import cfunc, exceptval, inline, nogil, pointer, uint, ulonglong, ushort
from cython.cimports.libc.math import sqrtf

from matchyard.games.ultimate.board import (
    ALL,
    ANY_BOARD,
    COMPLETING,
    HAS_LINE,
    LINE_MASKS,
    MEMBERS,
    SIZE,
    Board,
    play,
    playable,
    result_for,
    winning_tiles,
)
from matchyard.games.ultimate.tree import random_member, single

# The chances that we, and that they, take one board if its tiles fall at random to either side.
Chances = cython.struct(own=cython.float, other=cython.float)
CHANCES_NOW = cython.declare(Chances[19683])
CHANCES_AFTER_BEST_TILE = cython.declare(Chances[19683])
TERNARY = cython.declare(ushort[512])
LINES = cython.declare(uint[8], LINE_MASKS)
GOES_ON = cython.declare(cython.float, 0.8)  # the chance that the game lasts until the board's next mark
KEEN = cython.declare(cython.float, 2.5)  # how much likelier than another a winning tile is played

# Fitted to self-play: first where a game with no line is drawn, then where more boards win it.
WEIGHTS = cython.declare(cython.float[11][2])
WEIGHTS[0][:] = [-0.018, -0.007, 1.954, -1.310, 1.028, 0.153, -0.035, 0.068, 0.209, 0.004, -0.227]
WEIGHTS[1][:] = [-0.071, 0.033, 2.535, -1.785, 1.609, 0.056, 0.070, 0.394, 0.321, 0.014, -0.490]


@cfunc
@inline
@nogil
@exceptval(check=False)
def pattern(own: uint, other: uint) -> uint:
    return TERNARY[own] + 2 * TERNARY[other]


@cfunc
def work_out(own: uint, other: uint) -> cython.void:
    now: Chances = Chances(HAS_LINE[own], HAS_LINE[other])
    best: Chances = now
    tiles: uint = ALL & ~own & ~other
    if tiles and not HAS_LINE[own] and not HAS_LINE[other]:
        weights: cython.float = single(0)
        for at in range(SIZE[tiles]):
            tile: uint = 1 << MEMBERS[tiles][at]
            ours, theirs = CHANCES_NOW[pattern(own | tile, other)], CHANCES_NOW[pattern(own, other | tile)]
            we = single(KEEN if COMPLETING[own] & tile else 1)
            they = single(KEEN if COMPLETING[other] & tile else 1)
            now.own += we * ours.own + they * theirs.own
            now.other += we * ours.other + they * theirs.other
            weights += we + they
            if at == 0 or ours.own - ours.other > best.own - best.other:
                best = ours
        now = Chances(GOES_ON * now.own / weights, GOES_ON * now.other / weights)
    CHANCES_NOW[pattern(own, other)] = now
    CHANCES_AFTER_BEST_TILE[pattern(own, other)] = best


@cfunc
def fill_chances() -> cython.void:
    for mask in range(1, 512):
        TERNARY[mask] = (mask & 1) + 3 * TERNARY[mask >> 1]
    # Fuller boards come first, since the emptier are worked out from them.
    for own in range(511, -1, -1):
        for other in range(511, -1, -1):
            if not own & other:
                work_out(own, other)


fill_chances()


@cfunc
@inline
@nogil
@exceptval(check=False)
def threats(board: pointer[Board], seat: uint) -> uint:
    """Returns the boards that a side can win with one move."""
    boards: uint = 0
    for index in range(9):
        boards |= (winning_tiles(board, seat, index) != 0) << index
    return boards


@cfunc
@inline
@nogil
@exceptval(check=False)
def deciding(board: pointer[Board], seat: uint) -> uint:
    """Returns the boards in which one move gives a side the game."""
    boards: uint = COMPLETING[board.won[seat]]
    return boards & threats(board, seat) if boards else 0


@cfunc
@nogil
@exceptval(check=False)
def expected_lines(boards: pointer[Chances]) -> Chances:
    total: Chances = Chances(0, 0)
    for line in range(8):
        a, b, c = MEMBERS[LINES[line]][0], MEMBERS[LINES[line]][1], MEMBERS[LINES[line]][2]
        total.own += boards[a].own * boards[b].own * boards[c].own
        total.other += boards[a].other * boards[b].other * boards[c].other
    return total


@cfunc
@inline
@nogil
@exceptval(check=False)
def edge(lines: Chances) -> cython.float:
    return sqrtf(lines.own) - sqrtf(lines.other)


@cfunc
@nogil
@exceptval(check=False)
def estimate(board: pointer[Board]) -> cython.float:
    """Returns a value between -1 and 1, for the side to move in an unfinished game."""
    us, them = board.seat, board.seat ^ 1
    boards = cython.declare(Chances[9])
    lead: cython.float = single(0)
    for at in range(9):
        boards[at] = CHANCES_NOW[pattern(board.marks[us][at], board.marks[them][at])]
        lead += boards[at].own - boards[at].other
    lines = expected_lines(boards)

    best_edge: cython.float = edge(lines)
    sends: uint = 0
    for at in range(9):
        if playable(board) >> at & 1:
            now = boards[at]
            boards[at] = CHANCES_AFTER_BEST_TILE[pattern(board.marks[us][at], board.marks[them][at])]
            best_edge = max(best_edge, edge(expected_lines(boards)))
            boards[at] = now
            sends |= board.free[at] & board.open

    heat, closed, fatal = lines.own + lines.other, single(9 - SIZE[board.open]), deciding(board, them)
    weights: cython.p_float = WEIGHTS[board.count_boards]
    total: cython.float = weights[0] + weights[1] * closed + weights[2] * (lines.own - lines.other)
    total = total + weights[3] * edge(lines) + weights[4] * best_edge
    total = total + weights[5] * lead + weights[6] * (lead * closed)
    total += weights[7] * (lead / (single(1) + single(4) * heat))  # boards count while no line is near
    total += weights[8] * single(sqrtf(heat) if board.target == ANY_BOARD else 0)
    total += weights[9] * single(min(SIZE[sends & ~threats(board, them)], 3))  # moves that give nothing away
    total += weights[10] * single(fatal != 0 and sends & ~fatal == 0)  # every move risks the game
    return total / sqrtf(single(1) + total * total)


@cfunc
@inline
@nogil
@exceptval(check=False)
def prefer(mask: uint, wanted: uint) -> uint:
    return mask & wanted if mask & wanted else mask


@cfunc
@nogil
@exceptval(check=False)
def careful_playout(board: pointer[Board], random: pointer[ulonglong]) -> cython.int:
    """Returns the result, for the side to move, of play that takes boards and gives nothing away."""
    first = board.seat
    while board.open:
        if deciding(board, board.seat) & playable(board):
            return 1 if board.seat == first else -1
        index: uint = board.target
        if index == ANY_BOARD:
            index = random_member(random, prefer(board.open, threats(board, board.seat)))
        fatal = deciding(board, board.seat ^ 1)
        tiles = prefer(board.free[index], board.open & ~fatal if fatal else ALL)
        tiles = prefer(prefer(tiles, winning_tiles(board, board.seat, index)), board.open)
        play(board, index << 4 | random_member(random, tiles))
    return result_for(board, first)
