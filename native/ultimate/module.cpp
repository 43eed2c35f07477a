#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <mutex>
#include <stdexcept>

#include "champion.hpp"
#include "interrupt.hpp"
#include "uct.hpp"

namespace nb = nanobind;
using namespace nb::literals;
using namespace ultimate;

namespace {

void require(bool holds, const char* problem) {
  if (!holds) throw std::invalid_argument(problem);
}

Board read_board(const std::string& tiles, int seat, std::optional<int> target, bool count_boards) {
  require(tiles.size() == 81 && tiles.find_first_not_of("XO-") == tiles.npos,
          "tiles must be 81 of X, O and -");
  require(seat == 0 || seat == 1, "seat must be 0 or 1");
  require(!target || (*target >= 0 && *target < 9), "target must be from 0 to 8, or None");
  Board board;
  for (int at = 0; at < 81; ++at)
    if (tiles[at] != '-') board.mark(tiles[at] == 'O', at / 9, at % 9);
  require(!(board.won[0] & board.won[1]), "both sides have a line in one board");
  board.seat = seat;
  board.send_to(target.value_or(Board::kAnyBoard));
  board.count_boards = count_boards;
  return board;
}

std::string name(Move move) {
  return {static_cast<char>('0' + move.board), static_cast<char>('0' + move.tile)};
}

std::vector<std::string> legal_moves(const Board& board) {
  std::vector<std::string> moves;
  if (!board.over()) board.each_move([&](Move move) { moves.push_back(name(move)); });
  return moves;
}

Board after(Board board, const std::string& move) {
  require(std::ranges::count(legal_moves(board), move), "the move is not legal");
  board.play(Move(move[0] - '0', move[1] - '0'));
  return board;
}

uint64_t perft(const Board& board, unsigned depth) {
  if (depth == 0) return 1;
  if (board.over()) return 0;
  if (depth == 5) check_interrupt();
  uint64_t count = 0;
  board.each_move([&](Move move) {
    Board next = board;
    next.play(move);
    count += perft(next, depth - 1);
  });
  return count;
}

// Searches run without the GIL, so two threads could otherwise meet in one tree.
template <typename Engine>
struct Guarded {
  Engine engine;
  std::mutex busy;

  template <typename... Settings>
  explicit Guarded(uint32_t megabytes, Settings... settings) : engine(size_t{megabytes} << 20, settings...) {
    require(((settings >= 0 && settings <= 100) && ...), "a setting is not from 0 to 100");
  }

  Report search(const Board& board, uint64_t seed, std::optional<uint32_t> simulations,
                std::optional<double> seconds) {
    require(!board.over(), "the game is over");
    const std::scoped_lock lock(busy);
    return engine.search(board, Random(seed), Budget(simulations, seconds, check_interrupt));
  }
};

template <typename Engine>
auto bind_engine(nb::module_& module, const char* title) {
  return nb::class_<Guarded<Engine>>(module, title)
      .def("search", &Guarded<Engine>::search, "board"_a, "seed"_a, "simulations"_a = nb::none(),
           "seconds"_a = nb::none(), nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace

NB_MODULE(ultimate, module) {
  nb::class_<Board>(module, "Board")
      .def(nb::new_(&read_board), "tiles"_a, "seat"_a, "target"_a.none(), "count_boards"_a)
      .def("moves", &legal_moves)
      .def("after", &after, "move"_a)
      .def("result",
           [](const Board& board) { return board.over() ? std::optional(board.result(0)) : std::nullopt; })
      .def("perft", &perft, "depth"_a, nb::call_guard<nb::gil_scoped_release>())
      .def("terms", [](const Board& board) { return terms(WatchedBoard(board)); });

  nb::class_<MoveReport>(module, "MoveReport")
      .def_prop_ro("move", [](const MoveReport& report) { return name(report.move); })
      .def_ro("score", &MoveReport::score)
      .def_ro("result", &MoveReport::result);

  nb::class_<Report>(module, "Report")
      .def_prop_ro("best", [](const Report& report) { return name(report.best); })
      .def_ro("simulations", &Report::simulations)
      .def_ro("moves", &Report::moves);

  bind_engine<Uct>(module, "Uct").def(nb::init<uint32_t, float>(), "megabytes"_a, "exploration"_a);
  bind_engine<Champion>(module, "Champion")
      .def(nb::init<uint32_t, float, float, float>(), "megabytes"_a, "exploration"_a, "minimax"_a,
           "playouts"_a);
}
