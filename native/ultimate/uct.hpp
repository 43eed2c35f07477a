#pragma once

#include "search.hpp"

namespace ultimate {

// Plain UCT (Kocsis and Szepesvari, 2006): one uniformly random playout for each simulation.
class Uct {
 public:
  Uct(size_t bytes, float exploration) : tree_(bytes), exploration_(exploration) {}

  Report search(const Board& board, Random random, Budget budget) {
    tree_.clear();
    tree_.expand(tree_.root(), board, random);
    while (budget.spend()) simulate(board, random);

    std::vector<MoveReport> moves;
    for (const Node& child : tree_.children(tree_.root())) {
      Board after = board;
      after.play(child.move);
      if (after.over()) {
        moves.push_back({child.move, 1.0 * after.result(board.seat), after.result(board.seat)});
      } else {
        moves.push_back({child.move, child.visits ? 1.0 * child.total / child.visits : 0.0, std::nullopt});
      }
    }
    const auto children = tree_.children(tree_.root());
    const auto rank = [&](size_t at) {
      return std::tuple(moves[at].result == 1, children[at].visits, moves[at].score);
    };
    size_t best = 0;
    for (size_t at = 1; at < moves.size(); ++at)
      if (rank(at) > rank(best)) best = at;
    return {moves[best].move, budget.spent(), moves};
  }

 private:
  struct Node {
    int32_t total;  // of the results, for the side that played `move`
    uint32_t visits;
    float mean, doubt;  // total / visits and 1 / sqrt(visits), kept so that `select` need not divide
    uint32_t first;
    uint8_t count, tried;
    Move move;
  };

  Node& select(Node& node) {
    const auto children = tree_.children(node);
    if (node.tried < node.count) return children[node.tried++];
    const float reach = exploration_ * std::sqrt(portable_log(node.visits));
    Node* best = nullptr;
    float highest = -2;
    for (Node& child : children) {
      const float promise = child.mean + reach * child.doubt;
      best = promise > highest ? &child : best;
      highest = std::max(highest, promise);
    }
    return *best;
  }

  void simulate(Board board, Random& random) {
    const bool room = tree_.make_room();
    Node* path[82] = {&tree_.root()};
    int depth = 0;
    for (Node* node = path[0];; path[++depth] = node) {
      if (!node->count) {
        if (!node->visits || !room || board.over()) break;
        tree_.expand(*node, board, random);
      }
      node = &select(*node);
      board.play(node->move);
    }
    for (int result = -random_playout(board, random); depth >= 0; --depth, result = -result) {
      Node& node = *path[depth];
      const float share = 1 / static_cast<float>(++node.visits);
      node.mean = static_cast<float>(node.total += result) * share;
      node.doubt = std::sqrt(share);
    }
  }

  Tree<Node> tree_;
  float exploration_;
};

}  // namespace ultimate
