#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "pages.hpp"

// The bounds that searches have put on positions' scores. No two positions are ever confused: a key is
// scrambled one-to-one, its high bits choose the bucket, and the entry holds its 32 low bits.
class Table {
 public:
  struct Entry {
    uint32_t check;
    int8_t lower, upper;
    uint8_t work;  // the bit width of the nodes that it took; 0 in an unused entry
  };

  static constexpr int kFewestMegabytes = 2;  // 2^17 buckets, for the 17 bits that an entry does not hold

  explicit Table(size_t megabytes)
      : buckets_(std::bit_floor(megabytes << 20) / sizeof(Bucket)),
        shift_(kKeyBits - std::countr_zero(buckets_.size())) {}

  void prefetch(uint64_t key) const { __builtin_prefetch(&bucket(key)); }

  const Entry* find(uint64_t key) const {
    for (const Entry& entry : bucket(key))
      if (holds(entry, key)) return &entry;
    return nullptr;
  }

  // A new position takes the place of whichever in its bucket was cheaper to search.
  void store(uint64_t key, int lower, int upper, uint64_t nodes) {
    auto& [first, second] = bucket(key);
    Entry& entry = holds(first, key) || (!holds(second, key) && first.work <= second.work) ? first : second;
    uint8_t work = std::bit_width(nodes | 1);
    if (holds(entry, key)) work = std::max(work, entry.work);
    entry = {uint32_t(scrambled(key)), int8_t(lower), int8_t(upper), work};
  }

 private:
  using Bucket = std::array<Entry, 2>;
  static constexpr int kKeyBits = 49;

  static uint64_t scrambled(uint64_t key) { return key * 0x13C6EF372FE95 & ((uint64_t{1} << kKeyBits) - 1); }
  static bool holds(const Entry& entry, uint64_t key) {
    return entry.check == uint32_t(scrambled(key)) && entry.work;
  }
  Bucket& bucket(uint64_t key) const { return buckets_[scrambled(key) >> shift_]; }

  Pages<Bucket> buckets_;
  int shift_;
};
