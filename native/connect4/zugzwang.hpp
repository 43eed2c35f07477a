#pragma once

#include "position.hpp"

constexpr int kNoCeiling = kCells;

// An upper bound on the score of the side to move, found without search, or kNoCeiling.
//
// Suppose that the opponent answers each move in the same column. That shares out the empty cells in advance,
// and if the mover's share holds no line, the mover cannot win. (Allis calls this claimeven and baseinverse.)
inline int follow_up_ceiling(const Position& at) {
  Cells playable = at.playable(), empty = kBoard & ~at.all();
  Cells odd_columns = columns_of(playable & kEvenRows);  // those with an odd number of empty cells
  Cells answers = empty & (kEvenRows ^ odd_columns);

  // A column in which an answer wins is never filled beyond it.
  Cells traps = at.other_threats & answers;
  Cells reached = up_to(traps) & empty;

  // Other odd columns would leave a move with no answer. So they are paired off: a move on the lowest cell of
  // one is answered on the lowest cell of another, which makes both even.
  Cells unanswered = odd_columns & ~columns_of(traps);
  Cells paired = playable & unanswered;
  answers = (answers & ~unanswered) | (empty & kEvenRows & unanswered & ~paired);
  Cells own = at.own | (reached & ~answers & ~paired);
  if (has_four(own)) return kNoCeiling;
  int count = std::popcount(paired);
  if (count % 2) return kNoCeiling;
  Cells one = paired & -paired;
  if (count == 2 ? has_four(own | one) || has_four(own | (paired ^ one)) : has_four(own | paired))
    return kNoCeiling;

  if (!traps) return has_four(at.other | answers) ? -1 : 0;
  // The mover can put off the end only until every cell is full but the traps and those under them.
  int unsprung = std::popcount(traps & reached) - 1;
  return -win_with(at.discs + std::popcount(reached) - 2 * unsprung);
}
