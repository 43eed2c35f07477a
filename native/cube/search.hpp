#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "meter.hpp"
#include "pages.hpp"

// Bit n is cell n.
using Cells = uint64_t;

// The search of matchyard/search/minimax.py for games of lines on up to 64 cells, with the values of
// values.py and the cube's estimate. Seats alternate, so each value is for the side to move (negamax).
class Search {
 public:
  struct Options {
    size_t megabytes;
    bool pruning, longest;
    float win;  // the value of a game just won
  };
  struct Result {
    float value;
    bool sure;  // it rests on no estimate
  };

  uint64_t cutoffs = 0, table_hits = 0;

  Search(std::vector<Cells> lines, Options options)
      : lines_(std::move(lines)), options_(options), table_((options.megabytes << 20) / sizeof(Entry)) {
    for (Cells line : lines_) board_ |= line;
    length_ = std::popcount(lines_.front());
  }

  Cells board() const { return board_; }

  Result move_value(Cells own, Cells other, int cell, int depth, float alpha, Meter meter) {
    meter_ = meter;
    root_parity_ = std::popcount(own | other) % 2;
    Result result = after(own, other, cell, depth, options_.pruning ? alpha : -kInfinity, kInfinity);
    meter_.flush();
    return result;
  }

 private:
  static constexpr float kInfinity = std::numeric_limits<float>::infinity();
  static constexpr int kAnyDepth = 255;
  static constexpr int kEstimateUnit = 256, kSurestEstimate = 250;
  static constexpr std::array kWorth = {0, 1, 4, 16, 0};  // of a line that only one side has marks in

  struct Entry {
    Cells own, other;
    float lower, upper;
    uint8_t depth, cell;
  };

  // What one pass over the lines shows.
  struct Survey {
    bool lost = false;
    Cells wins = 0, threats = 0;  // the cells that complete a line: the mover's, and its opponent's
    int lead = 0;
  };

  static float earlier(float value) { return value - (value > 1) + (value < -1); }
  static float later(float value) { return value + (value > 1) - (value < -1); }

  Result after(Cells own, Cells other, int cell, int depth, float alpha, float beta) {
    Result reply = search(other, own | Cells{1} << cell, depth - 1, -later(beta), -later(alpha));
    return {earlier(-reply.value), reply.sure};
  }

  // A value at or below `alpha` is an upper bound, and one at or above `beta` a lower bound.
  Result search(Cells own, Cells other, int depth, float alpha, float beta) {
    meter_.tick();
    Survey seen = survey(own, other);
    Cells moves = board_ & ~(own | other);
    float win = options_.win;
    if (seen.lost || !moves) {
      if (options_.longest) return {std::popcount(own | other) % 2 == root_parity_ ? -win : win, true};
      return {seen.lost ? -win : 0, true};
    }
    if (depth == 0) {
      int lead = options_.longest ? 0 : std::clamp(seen.lead, -kSurestEstimate, kSurestEstimate);
      return {float(lead) / kEstimateUnit, false};
    }
    if (options_.pruning && !options_.longest) {  // short cuts that change no value
      if (seen.wins) return {win - 1, true};
      if (alpha >= win - 3) return {win - 3, true};
      if (depth >= 2 && std::popcount(seen.threats) > 1) return {2 - win, true};
      if (depth >= 2 && seen.threats) moves = seen.threats;
    }

    Entry* entry = slot(own, other);
    bool known = entry && entry->own == own && entry->other == other;
    if (known && entry->depth >= depth &&
        (entry->lower >= beta || entry->upper <= alpha || entry->lower == entry->upper)) {
      ++table_hits;
      return {entry->lower >= beta ? entry->lower : entry->upper, entry->depth == kAnyDepth};
    }
    auto [best, cell] = search_moves(own, other, moves, known ? entry->cell : -1, depth, alpha, beta);
    if (entry) {
      float lower = best.value > alpha ? best.value : -kInfinity;
      float upper = best.value < beta ? best.value : kInfinity;
      *entry = {own, other, lower, upper, uint8_t(best.sure ? kAnyDepth : depth), uint8_t(cell)};
    }
    return best;
  }

  // The best result among `moves`, and the cell that gives it.
  std::pair<Result, int> search_moves(Cells own, Cells other, Cells moves, int favourite, int depth,
                                      float alpha, float beta) {
    std::array<int, 64> ranks = promise(own, other);
    if (favourite >= 0) ranks[favourite] = std::numeric_limits<int>::max();
    Result best{-kInfinity, true};
    int best_cell = 0;
    while (moves) {
      int cell = std::countr_zero(moves);
      for (Cells rest = moves; rest; rest &= rest - 1)
        if (ranks[std::countr_zero(rest)] > ranks[cell]) cell = std::countr_zero(rest);
      moves ^= Cells{1} << cell;

      Result result = after(own, other, cell, depth, alpha, beta);
      best.sure &= result.sure;
      if (result.value > best.value) best.value = result.value, best_cell = cell;
      if (options_.pruning) alpha = std::max(alpha, best.value);
      if (alpha >= beta) {
        ++cutoffs;
        return {result, cell};
      }
    }
    return {best, best_cell};
  }

  Survey survey(Cells own, Cells other) const {
    Survey seen;
    for (Cells line : lines_) {
      if (bool(line & own) == bool(line & other)) continue;
      int marks = std::popcount(line & (own | other));
      seen.lost |= marks == length_;
      seen.lead += line & own ? kWorth[marks] : -kWorth[marks];
      if (marks == length_ - 1) (line & own ? seen.wins : seen.threats) |= line & ~(own | other);
    }
    return seen;
  }

  // For each empty cell, how much a mark there would add to the mover's lines and take from its opponent's.
  std::array<int, 64> promise(Cells own, Cells other) const {
    std::array<int, 64> ranks{};
    for (Cells line : lines_) {
      if (line & own && line & other) continue;
      int marks = std::popcount(line & (own | other));
      int gain = line & other ? kWorth[marks] : 1 << 2 * marks;
      for (Cells rest = line & ~(own | other); rest; rest &= rest - 1) ranks[std::countr_zero(rest)] += gain;
    }
    return ranks;
  }

  Entry* slot(Cells own, Cells other) const {
    if (!table_.size()) return nullptr;
    uint64_t hash = own * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 32 ^ other) * 0xD6E8FEB86659FD93;
    return &table_[(hash ^ hash >> 32) % table_.size()];
  }

  std::vector<Cells> lines_;
  Options options_;
  Pages<Entry> table_;
  Cells board_ = 0;
  int length_ = 0, root_parity_ = 0;
  Meter meter_;
};
