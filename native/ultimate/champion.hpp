#pragma once

#include "estimate.hpp"
#include "search.hpp"

namespace ultimate {

// Monte Carlo tree search that proves results (Winands, Bjornsson and Saito, 2008), and backs up
// static estimates by minimax beside the mean of its playouts (Lanctot and others, 2014).
class Champion {
 public:
  // From 0 to 1, `minimax` is the weight of the minimax value against the mean of a node's samples,
  // and `playouts` that of a playout against the estimate within one sample.
  Champion(size_t bytes, float exploration, float minimax, float playouts)
      : tree_(bytes), exploration_(exploration), minimax_(minimax), playouts_(playouts) {}

  Report search(const Board& position, Random random, Budget budget) {
    move_root(position);
    const WatchedBoard board(position);
    if (!tree_.root().count) expand(tree_.root(), board, random);
    while (!tree_.root().proven() && budget.spend()) {
      const bool room = tree_.make_room();
      WatchedBoard played = board;
      simulate(tree_.root(), played, random, room);
    }

    std::vector<MoveReport> moves;
    for (const Node& child : tree_.children(tree_.root())) {
      const auto result = child.proven() ? std::optional<int>(child.floor) : std::nullopt;
      moves.push_back({child.move, result ? *result : std::clamp(child.worth, -kSurest, kSurest), result});
    }
    return {best().move, budget.spent(), moves};
  }

 private:
  static constexpr float kSurest = 0.99f;
  static constexpr float kNever = -HUGE_VALF;

  // All from the side of the player who played `move`.
  struct Node {
    double mean = 0;    // of the estimate and the playouts
    float minimax = 0;  // beyond 1 for a proven win, and further the sooner it comes
    float worth = 0;    // the blend of those two
    float doubt = 1;    // 1 / sqrt(visits)
    uint32_t visits = 1;
    uint32_t first = 0;
    uint8_t count = 0;
    Move move{0, 0};
    int8_t floor = -1, ceiling = 1;  // the result under best play is proven to lie between them

    bool proven() const { return floor == ceiling; }
  };

  static float blend(float from, float to, float part) { return from + part * (to - from); }

  // Keeps what is known of `board`, if it is at most two moves on from the last search.
  void move_root(const Board& board) {
    const Node* found = find(tree_.root(), root_board_, board, 2);
    if (found && found->count && found->visits < Budget::kMost) {
      tree_.keep(*found);
    } else {
      tree_.clear();
    }
    root_board_ = board;
  }

  const Node* find(const Node& node, const Board& board, const Board& wanted, int depth) {
    if (board == wanted) return &node;
    if (depth == 0) return nullptr;
    for (const Node& child : tree_.children(node)) {
      Board after = board;
      after.play(child.move);
      if (const Node* found = find(child, after, wanted, depth - 1)) return found;
    }
    return nullptr;
  }

  void expand(Node& node, const WatchedBoard& board, Random& random) {
    for (Node& child : tree_.expand(node, board, random)) {
      WatchedBoard after = board;
      after.play(child.move);
      judge(child, after);
    }
    back_up(node);
  }

  // What can be said of a new node without search.
  static void judge(Node& node, const WatchedBoard& board) {
    const int mover = board.seat ^ 1;
    if (board.over()) {
      node.floor = node.ceiling = static_cast<int8_t>(board.result(mover));
    } else if (board.wins_at_once()) {
      node.ceiling = -1;
    } else {
      node.floor = static_cast<int8_t>(-board.ceiling(board.seat));
      node.ceiling = static_cast<int8_t>(board.ceiling(mover));
    }
    if (node.proven()) {
      node.mean = node.worth = node.floor;
      node.minimax = node.worth * static_cast<float>(2 + board.empty_tiles());
    } else {
      node.mean = node.worth = node.minimax = std::clamp<float>(-estimate(board), node.floor, node.ceiling);
    }
  }

  // Brings a node's minimax value and bounds up to date with its children's.
  void back_up(Node& node) {
    float minimax = kNever;
    int8_t floor = -1, ceiling = -1;
    for (const Node& child : tree_.children(node)) {
      minimax = std::max(minimax, child.minimax);
      floor = std::max(floor, child.floor);
      ceiling = std::max(ceiling, child.ceiling);
    }
    node.minimax = -minimax;
    node.floor = std::max<int8_t>(node.floor, -ceiling);
    node.ceiling = std::min<int8_t>(node.ceiling, -floor);
  }

  // The node must not be proven, so that some child is worth a look.
  Node& select(const Node& node) {
    const float reach = exploration_ * std::sqrt(portable_log(node.visits + 1));
    Node* best = nullptr;
    float highest = kNever;
    for (Node& child : tree_.children(node)) {
      // A move that cannot beat what the player is sure of is not worth a look.
      const float promise = child.ceiling > -node.ceiling ? child.worth + reach * child.doubt : kNever;
      best = promise > highest ? &child : best;
      highest = std::max(highest, promise);
    }
    return *best;
  }

  // Returns one more sample of the node's worth.
  float simulate(Node& node, WatchedBoard& board, Random& random, bool room) {
    float sample;
    if (node.count) {
      Node& child = select(node);
      board.play(child.move);
      sample = -simulate(child, board, random, room);
      back_up(node);
    } else {
      if (room) expand(node, board, random);
      sample = node.minimax;
      if (playouts_ > 0 && !node.proven())
        sample = blend(sample, static_cast<float>(-careful_playout(board, random)), playouts_);
    }
    sample = std::clamp<float>(sample, node.floor, node.ceiling);
    const float share = 1 / static_cast<float>(++node.visits);
    node.mean += (sample - node.mean) * share;
    node.doubt = std::sqrt(share);
    node.worth = blend(static_cast<float>(node.mean), node.minimax, minimax_);
    return sample;
  }

  // The quickest proven win or the slowest proven loss. Otherwise the move that was searched most,
  // unless that one seems to lose and another is sure of a draw.
  const Node& best() {
    const auto children = tree_.children(tree_.root());
    const auto& surest = *std::ranges::max_element(
        children, {}, [](const Node& child) { return std::pair(child.floor, child.minimax); });
    if (surest.floor == 1) return surest;
    const auto& favourite = *std::ranges::max_element(children, {}, [&](const Node& child) {
      const bool hopeful = child.ceiling > surest.floor;
      return std::tuple(hopeful, hopeful ? child.worth - exploration_ * child.doubt : child.minimax);
    });
    const bool settle = favourite.ceiling <= surest.floor || (surest.floor == 0 && favourite.worth < 0);
    return settle ? surest : favourite;
  }

  Tree<Node> tree_;
  Board root_board_;
  float exploration_, minimax_, playouts_;
};

}  // namespace ultimate
