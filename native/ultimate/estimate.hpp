#pragma once

// A static estimate: each side's chance of each board, combined along the master's lines.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "board.hpp"

namespace ultimate {

// The chances that we, and that they, take one board.
struct Chances {
  float own = 0, other = 0;
};

struct Prospect {
  Chances now, after_best_tile;
};

// For every state of a board, the chances if its tiles fall at random to either side.
class Prospects {
 public:
  Prospects() {
    for (int mask = 1; mask < kMasks; ++mask) ternary_[mask] = (mask & 1) + 3 * ternary_[mask >> 1];
    // Fuller boards come first, since the emptier are worked out from them.
    for (int own = kAll; own >= 0; --own) {
      const int rest = kAll & ~own;
      for (int other = rest; other; other = (other - 1) & rest) work_out(own, other);
      work_out(own, 0);
    }
  }

  const Prospect& operator()(int own, int other) const { return table_[index(own, other)]; }

 private:
  static constexpr float kGoesOn = 0.8f;  // the chance that the game lasts until the board's next mark
  static constexpr float kKeen = 2.5f;    // how much likelier than another a winning tile is played

  int index(int own, int other) const { return ternary_[own] + 2 * ternary_[other]; }

  void work_out(int own, int other) {
    auto& [now, best] = table_[index(own, other)];
    now = best = {1.0f * kTables.has_line[own], 1.0f * kTables.has_line[other]};
    const int free = kAll & ~own & ~other;
    if (now.own || now.other || !free) return;
    float weights = 0;
    for (int at = 0; at < kTables.size[free]; ++at) {
      const Mask tile = bit(kTables.member[free][at]);
      const Chances ours = (*this)(own | tile, other).now, theirs = (*this)(own, other | tile).now;
      const float we = kTables.completing[own] & tile ? kKeen : 1;
      const float they = kTables.completing[other] & tile ? kKeen : 1;
      now.own += we * ours.own + they * theirs.own;
      now.other += we * ours.other + they * theirs.other;
      weights += we + they;
      if (at == 0 || ours.own - ours.other > best.own - best.other) best = ours;
    }
    now = {kGoesOn * now.own / weights, kGoesOn * now.other / weights};
  }

  uint16_t ternary_[kMasks]{};
  Prospect table_[3 * 3 * 3 * 3 * 3 * 3 * 3 * 3 * 3];
};
inline const Prospects kProspects;

// How many lines of the master each side can expect.
inline Chances expected_lines(const Chances (&boards)[9]) {
  Chances sum;
  for (const Mask line : kLines) {
    const auto& at = kTables.member[line];
    sum.own += boards[at[0]].own * boards[at[1]].own * boards[at[2]].own;
    sum.other += boards[at[0]].other * boards[at[1]].other * boards[at[2]].other;
  }
  return sum;
}

using Terms = std::array<float, 11>;

// What matters in an unfinished game, for the side to move.
inline Terms terms(const WatchedBoard& board) {
  const int us = board.seat, them = us ^ 1;
  const auto prospect = [&](int at) { return kProspects(board.marks[us][at], board.marks[them][at]); };
  const auto edge = [](Chances lines) { return std::sqrt(lines.own) - std::sqrt(lines.other); };

  Chances boards[9];
  float lead = 0;
  for (int at = 0; at < 9; ++at) {
    boards[at] = prospect(at).now;
    lead += boards[at].own - boards[at].other;
  }
  const Chances lines = expected_lines(boards);

  float best_edge = edge(lines);
  Mask sends = 0;
  for (unsigned playable = board.playable(); playable; playable &= playable - 1) {
    const int at = std::countr_zero(playable);
    const Chances now = std::exchange(boards[at], prospect(at).after_best_tile);
    best_edge = std::max(best_edge, edge(expected_lines(boards)));
    boards[at] = now;
    sends |= board.free[at] & board.open;
  }

  const float heat = lines.own + lines.other;
  const float closed = 9.0f - kTables.size[board.open];
  const Mask fatal = board.deciding(them);
  return {
      1,
      closed,
      lines.own - lines.other,
      edge(lines),
      best_edge,
      lead,
      lead * closed,
      lead / (1 + 4 * heat),  // boards count for more while no line is near
      board.target == Board::kAnyBoard ? std::sqrt(heat) : 0,
      std::min<float>(kTables.size[sends & ~board.threats[them]], 3),  // moves that give nothing away
      fatal && !(sends & ~fatal) ? 1.0f : 0,                           // every move risks the game
  };
}

// Printed by fit.py: first where a game with no line is drawn, then where more boards win it.
inline constexpr Terms kWeights[2] = {
    {-0.018f, -0.007f, 1.954f, -1.310f, 1.028f, 0.153f, -0.035f, 0.068f, 0.209f, 0.004f, -0.227f},
    {-0.071f, 0.033f, 2.535f, -1.785f, 1.609f, 0.056f, 0.070f, 0.394f, 0.321f, 0.014f, -0.490f},
};

// Between -1 and 1, for the side to move.
inline float estimate(const WatchedBoard& board) {
  const Terms values = terms(board);
  const float sum =
      std::inner_product(values.begin(), values.end(), kWeights[board.count_boards].begin(), 0.0f);
  return sum / std::sqrt(1 + sum * sum);
}

}  // namespace ultimate
