// Many rounds, shared among threads.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <stdexcept>

#include "round.hpp"

namespace mars {

// Everything that decides a battle. `positions` has a row of addresses for each round.
struct Battle {
  Settings settings;
  std::vector<Warrior> warriors;
  std::vector<uint32_t> positions, openers;

  size_t rounds() const { return openers.size(); }

  // Throws unless the rest of the kernel can rely on every number.
  void check() const {
    const auto require = [](bool holds, const char* problem) {
      if (!holds) throw std::invalid_argument(problem);
    };
    const uint32_t size = settings.size;
    require(size >= 2 && size <= 1 << 24, "the core must have from 2 to 16,777,216 cells");
    require(settings.processes >= 1, "a warrior needs a process");
    require(settings.pspace_size >= 1 && settings.pspace_size <= size, "P-space must fit the core");
    require(!warriors.empty() && warriors.size() <= 64, "a battle has from 1 to 64 warriors");
    require(positions.size() == rounds() * warriors.size(), "each round needs a position for each warrior");
    for (uint32_t position : positions) require(position < size, "a position is outside the core");
    for (uint32_t opener : openers) require(opener < warriors.size(), "an opener is not a warrior");
    for (const Warrior& warrior : warriors) {
      require(warrior.start < size && warrior.pspace < warriors.size(),
              "a start or a P-space is out of range");
      for (const auto& [form, a, b] : warrior.code)
        require(form < kForms && modifier_of(form) <= Modifier::I && a < size && b < size,
                "not an instruction");
    }
  }

  // Whether a round can depend on those before it. No instruction can make an LDP where there was none.
  bool remembers() const {
    for (const Warrior& warrior : warriors)
      for (const auto& cell : warrior.code)
        if (opcode_of(cell.form) == Opcode::LDP) return true;
    return false;
  }

  template <class Word>
  void load(Round<Word>& round, size_t number) const {
    round.load(std::span(positions).subspan(number * warriors.size(), warriors.size()), openers[number]);
  }
};

struct Results {
  std::vector<uint64_t> survivors;  // For each round, a bit for each warrior.
  uint64_t instructions = 0;
};

// Called every few milliseconds on the caller's thread. It stops the battle by throwing.
using Poll = std::function<void()>;

// Plays the next unclaimed round until there are none, and gives the number of instructions.
template <class Word>
uint64_t play_rounds(const Battle& battle, Memory& memory, std::atomic<size_t>& claimed,
                     std::vector<uint64_t>& survivors, const Poll& poll) {
  Round<Word> round(battle.settings, battle.warriors, memory);
  uint64_t instructions = 0, bursts = 0;
  for (size_t number; (number = claimed++) < survivors.size();) {
    battle.load(round, number);
    while (!round.over()) {
      instructions += round.run();
      if (++bursts % 4096 == 0) poll();
    }
    survivors[number] = round.survivors();
    memory.remember(survivors[number], battle.settings.size);
  }
  return instructions;
}

// Plays the first `rounds` rounds. The results are the same for any number of threads.
inline Results fight(const Battle& battle, size_t rounds, Memory& memory, size_t threads, const Poll& poll) {
  struct Abandoned {};
  const auto play = battle.settings.size <= UINT16_MAX ? play_rounds<Narrow> : play_rounds<Wide>;
  Results results{std::vector<uint64_t>(rounds)};
  std::atomic<size_t> claimed = 0;
  std::atomic<bool> abandoned = false;
  const auto help = [&] {
    Memory unread(battle.settings, battle.warriors);
    return play(battle, unread, claimed, results.survivors, [&] {
      if (abandoned) throw Abandoned();
    });
  };
  std::vector<std::future<uint64_t>> helpers;
  try {
    while (!battle.remembers() && helpers.size() + 1 < std::min(threads, rounds))
      helpers.push_back(std::async(std::launch::async, help));
    results.instructions = play(battle, memory, claimed, results.survivors, poll);
    for (auto& helper : helpers) {
      while (helper.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) poll();
      results.instructions += helper.get();
    }
  } catch (...) {
    abandoned = true;  // Each future waits for its thread as it is destroyed.
    throw;
  }
  return results;
}

}  // namespace mars
