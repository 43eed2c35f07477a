// One round: loading, turns, deaths and the cycle count.
#pragma once

#include <bit>
#include <cstring>
#include <span>

#include "execute.hpp"

namespace mars {

// What warriors keep from one round to the next.
class Memory {
 public:
  Memory(const Settings& settings, const std::vector<Warrior>& warriors)
      : cells_(size_t(settings.pspace_size) * warriors.size()) {
    for (const Warrior& warrior : warriors)
      views_.push_back(
          {settings.size - 1, &cells_[size_t(warrior.pspace) * settings.pspace_size], settings.pspace_size});
  }
  Memory(const Memory&) = delete;

  PSpace* of(size_t warrior) { return &views_[warrior]; }

  void remember(uint64_t survivors, uint32_t size) {
    for (size_t each = 0; each < views_.size(); ++each)
      views_[each].last_result = survivors >> each & 1 ? std::popcount(survivors) % size : 0;
  }

 private:
  std::vector<uint32_t> cells_;
  std::vector<PSpace> views_;
};

template <class Word>
class Round {
 public:
  Round(const Settings& settings, const std::vector<Warrior>& warriors, Memory& memory,
        Trace* trace = nullptr)
      : settings_(settings), warriors_(warriors), memory_(memory), trace_(trace), core_(settings.size) {}
  Round(const Round&) = delete;

  // Starts afresh, with each warrior at its position. `opener` moves first, and the others follow in order.
  void load(std::span<const uint32_t> positions, uint32_t opener) {
    const size_t count = warriors_.size();
    std::ranges::fill(core_, Cell<Word>{kEmpty, 0, 0});
    for (size_t each = 0; each < count; ++each) {
      size_t address = positions[each];
      for (const auto& [form, a, b] : warriors_[each].code) {
        core_[address] = {form, Word(a), Word(b)};
        if (++address == core_.size()) address = 0;
      }
    }
    queue_.resize(std::max(queue_.size(), 2 * count));
    head_ = queue_.data();
    lanes_.clear();
    for (size_t turn = 0; turn < count; ++turn) {
      const uint32_t each = (opener + turn) % count;
      head_[turn] = (positions[each] + warriors_[each].start) % settings_.size;
      lanes_.push_back({head_ + turn + count, nullptr, 0, memory_.of(each), trace_, each});
    }
    link();
    turn_ = 0;
    left_ = int64_t(count) * settings_.cycles;
  }

  // A warrior that was loaded alone plays on until it dies.
  bool over() const { return left_ <= 0 || lanes_.size() < std::min<size_t>(2, warriors_.size()); }

  // Runs from one to `most` instructions of a round that is not over, and says how many.
  size_t run(size_t most = kBurst) {
    const size_t alive = lanes_.size(), burst = std::min<int64_t>(std::min(most, kBurst), left_);
    make_room();
    const auto* handlers = kHandlers<Word>.data();
    Word* const head = handlers[core_[*head_].form].run(core_.data(), core_.size(), *head_, head_,
                                                        &lanes_[turn_], alive, head_ + burst, handlers);
    const size_t done = head - head_, last = (turn_ + done - 1) % alive;
    head_ = head;
    left_ -= done;
    turn_ = (last + 1) % alive;
    if (lanes_[last].tail == head - 1 + alive) bury(last);
    return done;
  }

  // A bit for each living warrior.
  uint64_t survivors() const {
    uint64_t bits = 0;
    for (const auto& lane : lanes_) bits |= uint64_t(1) << lane.warrior;
    return bits;
  }

  // The addresses of a warrior's processes, the next to run first.
  std::vector<uint32_t> processes(uint32_t warrior) const {
    std::vector<uint32_t> found;
    for (size_t lane = 0; lane < lanes_.size(); ++lane)
      if (lanes_[lane].warrior == warrior)
        for (const Word* at = front(lane); at != lanes_[lane].tail; at += lanes_.size()) found.push_back(*at);
    return found;
  }

  size_t process_count(uint32_t warrior) const {
    for (size_t lane = 0; lane < lanes_.size(); ++lane)
      if (lanes_[lane].warrior == warrior) return (lanes_[lane].tail - front(lane)) / lanes_.size();
    return 0;
  }

  uint32_t next_warrior() const { return lanes_[turn_].warrior; }
  uint32_t next_address() const { return *head_; }
  const Cell<Word>& cell(size_t address) const { return core_.at(address); }

 private:
  static constexpr size_t kBurst = 1024;

  const Word* front(size_t lane) const { return head_ + (lane + lanes_.size() - turn_) % lanes_.size(); }

  void link() {
    for (size_t lane = 0; lane < lanes_.size(); ++lane) {
      lanes_[lane].next = &lanes_[(lane + 1) % lanes_.size()];
      lanes_[lane].room = ptrdiff_t(settings_.processes) * lanes_.size();
    }
  }

  // The queue never wraps, which spares each instruction a test. Between bursts it slides back to the start
  // of its array instead, once it has moved well past its own length.
  void make_room() {
    const size_t length = std::ranges::max(lanes_, {}, &Lane<Word>::tail).tail - head_;
    const size_t offset = head_ - queue_.data(), growth = 2 * (kBurst + lanes_.size());
    const bool fits = offset + length + growth <= queue_.size();
    if (fits && offset < 2 * length) return;
    std::vector<Word> larger(length + growth <= queue_.size() / 2 ? 0 : 3 * (length + growth));
    Word* const start = larger.empty() ? queue_.data() : larger.data();
    std::memmove(start, head_, length * sizeof(Word));
    for (auto& lane : lanes_) lane.tail = start + (lane.tail - head_);
    head_ = start;
    if (!larger.empty()) queue_.swap(larger);
  }

  // Takes the warrior that just moved out of the queue, and its share out of the instructions that are left.
  void bury(size_t dead) {
    const size_t alive = lanes_.size();
    left_ -= 1 + left_ / int64_t(alive);
    Word* const end = std::ranges::max(lanes_, {}, &Lane<Word>::tail).tail;
    const auto closed_up = [&](Word* at) { return at - (at - head_) / alive; };
    for (Word* row = head_; row < end; row += alive)
      std::memmove(closed_up(row), row, std::min<size_t>(alive - 1, end - row) * sizeof(Word));
    for (auto& lane : lanes_) lane.tail = closed_up(lane.tail);
    lanes_.erase(lanes_.begin() + dead);
    turn_ = dead < lanes_.size() ? dead : 0;
    link();
  }

  const Settings& settings_;
  const std::vector<Warrior>& warriors_;
  Memory& memory_;
  Trace* trace_;
  std::vector<Cell<Word>> core_;
  std::vector<Word> queue_;
  std::vector<Lane<Word>> lanes_;
  Word* head_ = nullptr;
  size_t turn_ = 0;
  int64_t left_ = 0;
};

}  // namespace mars
