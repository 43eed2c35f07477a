#pragma once

#include <bit>
#include <cstdint>

// A set of cells. Each column has a spare bit on top, so that no line wraps into the next column.
//
//   .  .  .  .  .  .  .
//   5 12 19 26 33 40 47
//   4 11 18 25 32 39 46
//   3 10 17 24 31 38 45
//   2  9 16 23 30 37 44
//   1  8 15 22 29 36 43
//   0  7 14 21 28 35 42
using Cells = uint64_t;

constexpr int kColumns = 7, kRows = 6, kStride = 7, kCells = 42;
constexpr Cells kBottom = 0x40810204081;
constexpr Cells kBoard = kBottom * 0b111111;
constexpr Cells kOddRows = kBottom * 0b010101;  // the first, third and fifth
constexpr Cells kEvenRows = kBottom * 0b101010;

constexpr Cells column(int index) { return Cells{0b111111} << kStride * index; }

// The whole of each column that holds any of the cells.
constexpr Cells columns_of(Cells cells) { return (((cells + kBoard) >> kRows) & kBottom) * 0b111111; }

// In each column, the cells up to and with the lowest of `cells`, or all if it has none.
constexpr Cells up_to(Cells cells) {
  Cells capped = cells | kBottom << kRows;
  return (capped ^ (capped - kBottom)) & kBoard;
}

constexpr Cells mirrored(Cells cells) {
  Cells mirror = 0;
  for (int index = 0; index < kColumns; ++index)
    mirror |= (cells >> kStride * index & 0b1111111) << kStride * (kColumns - 1 - index);
  return mirror;
}

constexpr bool has_four(Cells discs) {
  auto along = [discs](int step) {
    Cells pairs = discs & discs >> step;
    return pairs & pairs >> 2 * step;
  };
  return along(1) | along(kStride - 1) | along(kStride) | along(kStride + 1);
}

// The cells, empty or not, that would give these discs four in a line.
constexpr Cells completions(Cells discs) {
  auto along = [discs](int step) {
    Cells before = discs << step, after = discs >> step;
    Cells two_before = before & discs << 2 * step, two_after = after & discs >> 2 * step;
    return (two_before & (discs << 3 * step | after)) | (two_after & (discs >> 3 * step | before));
  };
  Cells on_top = discs << 1 & discs << 2 & discs << 3;
  return (on_top | along(kStride - 1) | along(kStride) | along(kStride + 1)) & kBoard;
}

// A score is for the side to move: 0 for a draw, else 22 less the winner's discs, negative for a loss.
// This is the winner's score if the game ends with so many discs on the board.
constexpr int win_with(int discs) { return (kCells + 2 - discs) / 2; }

struct Position {
  Cells own, other;                  // the discs of the side to move, and of its opponent
  Cells own_threats, other_threats;  // the empty cells that would win for each
  int discs;

  static Position of(Cells own, Cells other) {
    Cells all = own | other;
    return {own, other, completions(own) & ~all, completions(other) & ~all, std::popcount(all)};
  }

  Cells all() const { return own | other; }
  Cells playable() const { return (all() + kBottom) & kBoard; }

  // The moves after which the opponent cannot win at once.
  Cells safe_moves() const {
    Cells forced = playable() & other_threats;
    if (forced & (forced - 1)) return 0;
    return (forced ? forced : playable()) & ~(other_threats >> 1);
  }

  Position after(Cells move) const {
    return {other, own | move, other_threats & ~move, completions(own | move) & ~(all() | move), discs + 1};
  }

  // 49 bits that no other position has: each column's own discs, under a bit that marks its height.
  uint64_t key() const { return own + all() + kBottom; }
};
