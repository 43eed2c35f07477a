#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace ultimate {

// A set of a board's tiles, or of the master's boards:  bit  0 1 2
//                                                            3 4 5
//                                                            6 7 8
using Mask = uint16_t;
inline constexpr int kMasks = 512;
inline constexpr Mask kAll = kMasks - 1;
inline constexpr std::array<Mask, 8> kLines = {0007, 0070, 0700, 0111, 0222, 0444, 0421, 0124};

constexpr Mask bit(int index) { return static_cast<Mask>(1 << index); }

struct MaskTables {
  bool has_line[kMasks]{};
  Mask completing[kMasks]{};  // the places that would give the set a line
  uint8_t size[kMasks]{};
  uint8_t member[kMasks][16]{};  // in rising order

  constexpr MaskTables() {
    for (unsigned mask = 0; mask < kMasks; ++mask) {
      for (int index = 0; index < 9; ++index)
        if (mask & bit(index)) member[mask][size[mask]++] = index;
      for (unsigned line : kLines) {
        has_line[mask] |= (line & ~mask) == 0;
        if (std::has_single_bit(line & ~mask)) completing[mask] |= line & ~mask;
      }
    }
  }
};
inline constexpr MaskTables kTables;

struct Move {
  uint8_t board : 4, tile : 4;

  Move() = default;
  Move(int board, int tile) : board(board), tile(tile) {}
};

// Results are 1 for a win, 0 for a draw and -1 for a loss.
struct Board {
  static constexpr int kAnyBoard = 9;

  Mask marks[2][9]{};
  // The tiles that can be played, so none of a closed board. kAnyBoard acts as a closed one.
  Mask free[10] = {kAll, kAll, kAll, kAll, kAll, kAll, kAll, kAll, kAll, 0};
  Mask won[2]{};
  Mask open = kAll;
  int seat = 0;
  int target = kAnyBoard;
  bool count_boards = false;  // CodinGame's rule: with no line, more boards win

  bool operator==(const Board&) const = default;

  // Returns whether that closed the board, which is the only way for a game to end.
  bool mark(int who, int board, int tile) {
    const bool line = kTables.has_line[marks[who][board] |= bit(tile)];
    free[board] &= ~bit(tile);
    if (!line && free[board]) return false;
    won[who] |= line << board;
    free[board] = 0;
    open &= ~bit(board);
    return true;
  }

  void send_to(int board) { target = free[board] ? board : kAnyBoard; }

  void play(Move move) {
    mark(seat, move.board, move.tile);
    send_to(move.tile);
    seat ^= 1;
  }

  bool over() const { return !open || kTables.has_line[won[0]] || kTables.has_line[won[1]]; }

  // Of a finished game.
  int result(int who) const { return verdict(won[who], won[who ^ 1]); }

  // A result that `who` cannot beat, even by taking every open board.
  int ceiling(int who) const { return verdict(won[who] | open, won[who ^ 1]); }

  int empty_tiles() const {
    int empty = 81;
    for (int board = 0; board < 9; ++board) empty -= kTables.size[marks[0][board] | marks[1][board]];
    return empty;
  }

  Mask playable() const { return free[target] ? bit(target) : open; }

  // The game must not be over.
  template <typename Visit>
  void each_move(Visit visit) const {
    for (unsigned boards = playable(); boards; boards &= boards - 1) {
      const int board = std::countr_zero(boards);
      for (unsigned tiles = free[board]; tiles; tiles &= tiles - 1)
        visit(Move(board, std::countr_zero(tiles)));
    }
  }

 private:
  int verdict(Mask own, Mask other) const {
    const int lines = kTables.has_line[own] - kTables.has_line[other];
    if (lines || !count_boards) return lines;
    const int lead = kTables.size[own] - kTables.size[other];
    return (lead > 0) - (lead < 0);
  }
};

// Also keeps track of what each side can win with one move, which plain search has no time for.
struct WatchedBoard : Board {
  Mask threats[2]{};  // boards

  explicit WatchedBoard(const Board& board) : Board(board) {
    for (int index = 0; index < 9; ++index) watch(index);
  }

  void play(Move move) {
    Board::play(move);
    watch(move.board);
  }

  Mask winning_tiles(int who, int board) const { return kTables.completing[marks[who][board]] & free[board]; }

  // The boards in which one move gives `who` the game.
  Mask deciding(int who) const { return kTables.completing[won[who]] & threats[who]; }

  bool wins_at_once() const { return deciding(seat) & playable(); }

 private:
  void watch(int board) {
    for (int who : {0, 1})
      threats[who] = (threats[who] & ~bit(board)) | (winning_tiles(who, board) != 0) << board;
  }
};

}  // namespace ultimate
