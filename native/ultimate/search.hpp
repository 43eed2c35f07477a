#pragma once

// What the two searches share: a budget, a tree's storage and the report.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <memory>
#include <optional>
#include <queue>
#include <span>
#include <vector>

#include "playout.hpp"

namespace ultimate {

struct MoveReport {
  Move move;
  double score;
  std::optional<int> result;  // where proven
};

struct Report {
  Move best;
  uint32_t simulations;
  std::vector<MoveReport> moves;
};

// Counts simulations and this thread's CPU time. It always allows one simulation.
class Budget {
 public:
  static constexpr uint32_t kMost = 2'000'000'000;  // what a node's counters can hold

  // `poll` is called now and then, and may throw to stop the search.
  Budget(std::optional<uint32_t> simulations, std::optional<double> seconds, std::function<void()> poll)
      : most_(std::min(simulations.value_or(kMost), kMost)),
        deadline_(now() + seconds.value_or(HUGE_VAL)),
        poll_(std::move(poll)) {}

  bool spend() {
    if (spent_ > 0) {
      if (spent_ >= most_ || (spent_ % kClockEvery == 0 && now() >= deadline_)) return false;
      if (spent_ % kPollEvery == 0) poll_();
    }
    ++spent_;
    return true;
  }

  uint32_t spent() const { return spent_; }

 private:
  static constexpr uint32_t kClockEvery = 128;  // reading the clock is a system call
  static constexpr uint32_t kPollEvery = 16384;

  static double now() {
    timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  }

  uint32_t most_, spent_ = 0;
  double deadline_;
  std::function<void()> poll_;
};

// The natural logarithm to within 0.01. Unlike std::log, it is the same on every machine.
inline float portable_log(uint32_t number) {
  const auto bits = std::bit_cast<uint32_t>(static_cast<float>(number));
  const float fraction = static_cast<float>(bits & 0x7fffff) / 0x800000;
  return 0.693147f * (static_cast<float>(bits >> 23) - 127 + fraction * (1.3466f - 0.3466f * fraction));
}

// Nodes in one block, which grows as needed up to a limit. The root is the first, and a node's
// children are the `count` nodes from `first`, which always come after it.
template <typename Node>
class Tree {
 public:
  explicit Tree(size_t bytes) : limit_(std::clamp<size_t>(bytes / sizeof(Node), kSmallest, UINT32_MAX)) {
    if (!grow()) throw std::bad_alloc();
    clear();
  }

  Node& root() { return nodes_[0]; }
  std::span<Node> children(const Node& node) { return {&nodes_[node.first], node.count}; }

  void clear() {
    root() = Node{};
    size_ = 1;
  }

  // Whether one more node can be expanded. It may move all nodes, so call it between simulations.
  bool make_room() { return size_ + kMostChildren <= capacity_ || grow(); }

  // Adds a child for each move, in random order so that ties fall by chance. Needs `make_room`.
  std::span<Node> expand(Node& node, const Board& board, Random& random) {
    Node* const added = &nodes_[size_];
    int count = 0;
    board.each_move([&](Move move) {
      added[count] = Node{};
      Move& other = added[random.below(count + 1)].move;
      added[count++].move = other;
      other = move;
    });
    node.first = static_cast<uint32_t>(size_);
    node.count = static_cast<uint8_t>(count);
    size_ += count;
    return children(node);
  }

  // Makes `node` the root and drops all that is not under it. Families move down in the order of
  // their places, so none overwrites one that has yet to move.
  void keep(const Node& node) {
    using Family = std::pair<uint32_t, size_t>;  // where the children were, and where the parent is
    std::priority_queue<Family, std::vector<Family>, std::greater<>> waiting;
    root() = node;
    size_ = 1;
    if (root().count) waiting.emplace(root().first, 0);
    while (!waiting.empty()) {
      Node& parent = nodes_[waiting.top().second];
      waiting.pop();
      const auto family = children(parent);
      parent.first = static_cast<uint32_t>(size_);
      for (const Node& child : family) {
        if (child.count) waiting.emplace(child.first, size_);
        nodes_[size_++] = child;
      }
    }
  }

 private:
  static constexpr size_t kMostChildren = 81;
  static constexpr size_t kSmallest = 4096;

  // realloc moves a large block without copying it or touching the new part.
  bool grow() {
    const size_t wanted = std::clamp(2 * capacity_, kSmallest, limit_);
    if (wanted < capacity_ + kMostChildren) return false;
    void* const grown = std::realloc(nodes_.get(), wanted * sizeof(Node));
    if (!grown) {
      limit_ = std::max(capacity_, kSmallest);
      return false;
    }
    static_cast<void>(nodes_.release());
    nodes_.reset(static_cast<Node*>(grown));
    capacity_ = wanted;
    return true;
  }

  struct Free {
    void operator()(Node* nodes) const { std::free(nodes); }
  };

  std::unique_ptr<Node[], Free> nodes_;
  size_t limit_, capacity_ = 0, size_ = 0;
};

}  // namespace ultimate
