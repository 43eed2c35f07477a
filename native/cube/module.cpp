#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <stdexcept>

#include "search.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace {

void construct(Search* search, std::vector<Cells> lines, uint32_t megabytes, bool pruning, bool longest,
               float win) {
  int length = lines.empty() ? 0 : std::popcount(lines.front());
  auto other_length = [length](Cells line) { return std::popcount(line) != length; };
  if (length < 3 || length > 4 || std::ranges::any_of(lines, other_length))
    throw std::invalid_argument("the lines must all have 3 cells, or all 4");
  if (!(win > 100)) throw std::invalid_argument("a win must be worth more than the longest game");
  new (search) Search(std::move(lines), {megabytes, pruning, longest, win});
}

std::pair<float, bool> move_value(Search& search, Cells own, Cells other, int cell, int depth, float alpha,
                                  const nb::callable& spend) {
  if (own & other || (own | other) & ~search.board()) throw std::invalid_argument("no such position");
  if (cell < 0 || cell >= 64 || !((search.board() & ~(own | other)) >> cell & 1))
    throw std::invalid_argument("the cell is not free");
  if (depth < 1) throw std::invalid_argument("the depth must be at least 1");
  nb::gil_scoped_release released;
  auto [value, sure] = search.move_value(own, other, cell, std::min(depth, 64), alpha, Meter(spend));
  return {value, sure};
}

}  // namespace

NB_MODULE(cube, module) {
  nb::class_<Search>(module, "Search")
      .def("__init__", construct, "lines"_a, "megabytes"_a, "pruning"_a, "longest"_a, "win"_a)
      .def("move_value", move_value, "own"_a, "other"_a, "cell"_a, "depth"_a, "alpha"_a, "spend"_a)
      .def_rw("cutoffs", &Search::cutoffs)
      .def_rw("table_hits", &Search::table_hits);
}
