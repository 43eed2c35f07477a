#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>

#include "position.hpp"

// Markus Thill's scores of the positions with 12 discs, as the package bitbully-databases stores them.
// A record is a position's code, as a big-endian signed number by which the records are sorted, and then a
// signed byte: 0 for a draw, else 100 less the plies to the end, negative where the side to move loses.
// Of two mirror images it has one, and it leaves out some positions that are about to end.
class Book {
 public:
  using Record = std::array<uint8_t, 5>;
  static constexpr int kDiscs = 12;

  explicit Book(std::span<const Record> records) : records_(records) {}

  std::optional<int> score(const Position& at) const {
    if (at.discs != kDiscs || records_.empty()) return {};
    for (int32_t code : {encode(at.own, at.other), encode(mirrored(at.own), mirrored(at.other))}) {
      auto found = std::ranges::lower_bound(records_, code, {}, code_of);
      if (found == records_.end() || code_of(*found) != code) continue;
      int value = int8_t((*found)[4]);
      return value == 0 ? 0 : (value > 0 ? 1 : -1) * win_with(kDiscs + 100 - std::abs(value));
    }
    return {};
  }

 private:
  static int32_t code_of(const Record& record) {
    return int32_t(uint32_t{record[0]} << 24 | record[1] << 16 | record[2] << 8 | record[3]);
  }

  // Column by column from the bottom: 10 for the first player, 11 for the second, and 0 to end the column.
  static int32_t encode(Cells first, Cells second) {
    uint32_t code = 0;
    for (int index = 0; index < kColumns; ++index) {
      for (Cells cell = column(index) & kBottom; cell & (first | second); cell <<= 1)
        code = code << 2 | (cell & first ? 0b10 : 0b11);
      code <<= 1;
    }
    return int32_t(code << 1);
  }

  std::span<const Record> records_;
};
