// Fights random programs under random settings, for the sanitizers. Prints how many instructions ran.
#include <cstdio>
#include <random>

#include "mars/battle.hpp"

using namespace mars;

std::mt19937 rng(1);

uint32_t below(uint32_t limit) { return rng() % limit; }

uint32_t one_of(std::initializer_list<uint32_t> values) { return values.begin()[below(values.size())]; }

Battle random_battle() {
  const uint32_t size = below(20) ? 2 + below(200) : one_of({8000, 65535, 65536, 70001});
  const uint32_t count = one_of({1, 2, 2, 2, 3, 5, 36});
  Battle battle{{size, one_of({0, 1, 9, 700, 4000}), one_of({1, 2, 50, 8000, UINT32_MAX}), 1 + below(size)},
                {},
                {},
                {}};
  const auto number = [&] { return below(4) ? (4 * size + below(7) - 3) % size : below(size); };
  for (uint32_t each = 0; each < count; ++each) {
    Warrior& warrior = battle.warriors.emplace_back(Warrior{{}, below(2), below(count)});
    for (uint32_t length = below(12); length > 0; --length) {
      const Opcode opcode = below(4) ? Opcode(below(kForms >> 9)) : Opcode::SPL;
      warrior.code.push_back(
          {form_of(opcode, Modifier(below(7)), Mode(below(8)), Mode(below(8))), number(), number()});
    }
  }
  for (int round = 0; round < 3; ++round) {
    battle.openers.push_back(below(count));
    for (uint32_t each = 0; each < count; ++each) battle.positions.push_back(below(size));
  }
  battle.check();
  return battle;
}

int main() {
  unsigned long long instructions = 0;
  for (int trial = 0; trial < 500; ++trial) {
    const Battle battle = random_battle();
    Memory memory(battle.settings, battle.warriors);
    instructions += fight(battle, battle.rounds(), memory, 1 + below(2), [] {}).instructions;

    Trace trace;
    Round<Wide> watched(battle.settings, battle.warriors, memory, &trace);
    battle.load(watched, 0);
    for (int step = 0; step < 200 && !watched.over(); ++step) {
      const uint32_t warrior = watched.next_warrior();
      watched.run(1);
      if (watched.processes(warrior).size() != watched.process_count(warrior)) return 1;
    }
  }
  std::printf("%llu\n", instructions);
}
