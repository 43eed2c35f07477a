#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "battle.hpp"
#include "interrupt.hpp"

namespace nb = nanobind;
using namespace mars;
using namespace nb::literals;

namespace {

using Addresses = std::vector<uint32_t>;
using Array = nb::ndarray<const uint32_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Triple = std::tuple<uint32_t, uint32_t, uint32_t>;
using Program = std::tuple<std::vector<Triple>, uint32_t, uint32_t>;

void make_battle(Battle* place, uint32_t size, uint32_t cycles, uint32_t processes, uint32_t pspace_size,
                 const std::vector<Program>& programs, const Array& positions, const Array& openers) {
  const auto copy = [](const Array& array) { return Addresses(array.data(), array.data() + array.size()); };
  Battle battle{{size, cycles, processes, pspace_size}, {}, copy(positions), copy(openers)};
  for (const auto& [code, start, pspace] : programs) {
    battle.warriors.push_back({{}, start, pspace});
    for (const auto& [form, a, b] : code) battle.warriors.back().code.push_back({form, a, b});
  }
  battle.check();
  new (place) Battle(std::move(battle));
}

std::pair<std::vector<uint64_t>, uint64_t> fight_all(const Battle& battle, size_t threads) {
  nb::gil_scoped_release released;
  Memory memory(battle.settings, battle.warriors);
  Results results = fight(battle, battle.rounds(), memory, threads, check_interrupt);
  return {std::move(results.survivors), results.instructions};
}

// The last round of a battle, an instruction at a time.
struct Stepper {
  explicit Stepper(const Battle& whole) : battle(whole) {
    if (battle.rounds() == 0) throw std::invalid_argument("the battle has no rounds");
    const size_t number = battle.rounds() - 1;
    nb::gil_scoped_release released;
    if (battle.remembers()) fight(battle, number, memory, 1, check_interrupt);
    battle.load(round, number);
  }

  std::optional<std::pair<uint32_t, uint32_t>> upcoming() const {
    if (round.over()) return {};
    return {{round.next_warrior(), round.next_address()}};
  }

  std::optional<std::tuple<uint32_t, uint32_t, Addresses, Addresses, size_t>> step() {
    if (round.over()) return {};
    const uint32_t warrior = round.next_warrior(), address = round.next_address();
    trace = {};
    round.run(1);
    return {{warrior, address, trace.reads, trace.writes, round.process_count(warrior)}};
  }

  const Battle battle;
  Memory memory{battle.settings, battle.warriors};
  Trace trace;
  Round<Wide> round{battle.settings, battle.warriors, memory, &trace};
};

}  // namespace

NB_MODULE(mars, module) {
  nb::class_<Battle>(module, "Battle")
      .def("__init__", make_battle, "size"_a, "cycles"_a, "processes"_a, "pspace_size"_a, "warriors"_a,
           "positions"_a, "openers"_a)
      .def("fight", fight_all, "threads"_a);
  nb::class_<Stepper>(module, "Stepper")
      .def(nb::init<const Battle&>(), "battle"_a)
      .def("step", &Stepper::step)
      .def("upcoming", &Stepper::upcoming)
      .def("survivors", [](const Stepper& self) { return self.round.survivors(); })
      .def("processes", [](const Stepper& self, uint32_t warrior) { return self.round.processes(warrior); })
      .def("cell", [](const Stepper& self, size_t address) {
        const auto& [form, a, b] = self.round.cell(address);
        return Triple(form, a, b);
      });
}
