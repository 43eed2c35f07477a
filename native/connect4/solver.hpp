#pragma once

#include <algorithm>
#include <array>

#include "book.hpp"
#include "meter.hpp"
#include "position.hpp"
#include "table.hpp"
#include "zugzwang.hpp"

// Exact scores by null-window search, after Pascal Pons' account of how to solve Connect Four.
class Solver {
 public:
  Solver(size_t megabytes, Book book) : table_(megabytes), book_(book) {}

  // The score of an unfinished position, clamped to [low, high]. The narrower the range, the less work.
  int score(const Position& at, int low, int high, Meter meter) {
    meter_ = meter;
    if (at.own_threats & at.playable()) low = high = std::clamp(win_with(at.discs + 1), low, high);
    // Starts at a draw and moves outward. Each answer is a bound, often well past the question.
    while (low < high) {
      int target = std::clamp(0, low + 1, high);
      int bound = std::clamp(search(at, target), low, high);
      (bound >= target ? low : high) = bound;
    }
    meter_.flush();
    return low;
  }

 private:
  // Deeper than this a search is so cheap that it does not pay to wait for the children's table entries.
  static constexpr int kLookAheadDiscs = 26;
  static constexpr std::array kCentreFirst = {3, 2, 4, 1, 5, 0, 6};

  // Asks whether the score is at least `target`, in a position where the side to move cannot win at once.
  // A result of `target` or more is a lower bound on the score, and any other is an upper bound.
  int search(const Position& at, int target) {
    uint64_t nodes_before = meter_.nodes();
    meter_.tick();
    Cells moves = at.safe_moves();
    if (!moves) return -win_with(at.discs + 2);
    if (at.discs >= kCells - 2) return 0;
    int lower = -win_with(at.discs + 4), upper = win_with(at.discs + 3);
    if (lower >= target) return lower;
    if (upper < target) return upper;
    if (auto known = book_.score(at)) return *known;
    if (!(moves & (moves - 1))) return -search(at.after(moves), 1 - target);

    uint64_t key = key_of(at);
    if (const Table::Entry* entry = table_.find(key)) {
      lower = entry->lower, upper = entry->upper;
      if (lower >= target) return lower;
      if (upper < target) return upper;
    }
    int bound = search_moves(at, moves, target);
    (bound >= target ? lower : upper) = bound;
    table_.store(key, lower, upper, meter_.nodes() - nodes_before);
    return bound;
  }

  int search_moves(const Position& at, Cells moves, int target) {
    std::array<Position, kColumns> next;
    std::array<int, kColumns> ranks;
    int count = 0;
    for (int index : kCentreFirst) {
      Cells move = moves & column(index);
      if (!move) continue;
      const Position& after = next[count] = at.after(move);
      table_.prefetch(key_of(after));
      if (!after.safe_moves()) return win_with(at.discs + 3);
      if (int floor = -follow_up_ceiling(after); floor >= target) return floor;
      ranks[count++] = promise(at, move, after);
    }
    if (at.discs < kLookAheadDiscs) {
      for (int each = 0; each < count; ++each) {
        const Table::Entry* entry = table_.find(key_of(next[each]));
        if (entry && -entry->upper >= target) return -entry->upper;
      }
    }
    int best = -kCells;
    for (int tried = 0; tried < count && best < target; ++tried) {
      auto pick = std::max_element(ranks.begin(), ranks.begin() + count);
      *pick = INT32_MIN;
      best = std::max(best, -search(next[pick - ranks.begin()], 1 - target));
    }
    return best;
  }

  // How likely a move is to be the best: threats are good, the more so if they force a reply, and to play
  // under one's own threat throws it away. A threat on top of one of the opponent's seldom comes to be
  // played.
  static int promise(const Position& at, Cells move, const Position& after) {
    Cells threats = after.other_threats;
    int live = std::popcount(threats & ~(after.own_threats << 1));
    bool forcing = threats & after.playable();
    bool wasteful = at.own_threats & move << 1;
    return 2 * live + forcing - 8 * wasteful;
  }

  // Mirror images share an entry in the opening. Later they seldom both arise.
  static uint64_t key_of(const Position& at) {
    return at.discs < Book::kDiscs ? std::min(at.key(), mirrored(at.key())) : at.key();
  }

  Table table_;
  Book book_;
  Meter meter_;
};
