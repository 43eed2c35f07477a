#include <nanobind/nanobind.h>

#include <stdexcept>

#include "solver.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace {

Position checked_position(Cells own, Cells other) {
  Cells all = own | other;
  int behind = std::popcount(other) - std::popcount(own);
  if (own & other || all & ~kBoard || all & (all + kBottom) || behind < 0 || behind > 1)
    throw std::invalid_argument("no game reaches this position");
  if (has_four(own) || has_four(other) || all == kBoard) throw std::invalid_argument("the game is over");
  return Position::of(own, other);
}

void construct(Solver* solver, int megabytes, const nb::bytes& book) {
  if (megabytes < Table::kFewestMegabytes) throw std::invalid_argument("the table needs at least 2 MB");
  if (book.size() % sizeof(Book::Record)) throw std::invalid_argument("the book ends in mid-record");
  auto records = static_cast<const Book::Record*>(book.data());
  new (solver) Solver(megabytes, Book({records, book.size() / sizeof(Book::Record)}));
}

int score(Solver& solver, Cells own, Cells other, int low, int high, const nb::callable& spend) {
  Position at = checked_position(own, other);
  if (low > high || low < -kCells || high > kCells) throw std::invalid_argument("no such range of scores");
  nb::gil_scoped_release released;
  return solver.score(at, low, high, Meter(spend));
}

}  // namespace

NB_MODULE(connect4, module) {
  nb::class_<Solver>(module, "Solver")
      .def("__init__", construct, "megabytes"_a, "book"_a, nb::keep_alive<1, 3>())
      .def("score", score, "own"_a, "other"_a, "low"_a, "high"_a, "spend"_a);
}
