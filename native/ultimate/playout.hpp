#pragma once

#include "board.hpp"

namespace ultimate {

// A linear congruential generator with Knuth's constants. Only its high bits, the good ones, are used.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  int below(uint32_t bound) {
    state_ = state_ * 6364136223846793005u + 1442695040888963407u;
    return static_cast<int>((state_ >> 32) * bound >> 32);
  }

  int member(Mask mask) { return kTables.member[mask][below(kTables.size[mask])]; }

 private:
  uint64_t state_;
};

// An open board, as likely as it has free tiles, so that every move is as likely as the next.
inline int random_board(const Board& board, Random& random) {
  int ends[9], total = 0;
  for (int index = 0; index < 9; ++index) ends[index] = total += kTables.size[board.free[index]];
  const int pick = random.below(total);
  int passed = 0;
  for (int end : ends) passed += end <= pick;
  return passed;
}

// The result of uniformly random play, for the side to move.
inline int random_playout(Board board, Random& random) {
  if (board.over()) return board.result(board.seat);
  // Locals, unlike the board's own fields, stay in registers.
  for (int seat = board.seat, target = board.target;; seat ^= 1) {
    const int where = board.free[target] ? target : random_board(board, random);
    target = random.member(board.free[where]);
    if (board.mark(seat, where, target) && board.over()) return board.result(board.seat);
  }
}

// Those of `mask` that are `wanted`, or all of it if none is.
inline Mask prefer(Mask mask, Mask wanted) { return mask & wanted ? mask & wanted : mask; }

// The result, for the side to move, of play that wins the game where it can, tries not to hand it
// over, takes boards, and gives no free move.
inline int careful_playout(WatchedBoard board, Random& random) {
  const int first = board.seat;
  while (board.open) {
    const int seat = board.seat;
    if (board.wins_at_once()) return seat == first ? 1 : -1;
    const int where =
        board.free[board.target] ? board.target : random.member(prefer(board.open, board.threats[seat]));
    Mask tiles = board.free[where];
    const Mask fatal = board.deciding(seat ^ 1);
    tiles = prefer(tiles, fatal ? board.open & ~fatal : kAll);
    tiles = prefer(tiles, board.winning_tiles(seat, where));
    tiles = prefer(tiles, board.open);
    board.play(Move(where, random.member(tiles)));
  }
  return board.result(first);
}

}  // namespace ultimate
