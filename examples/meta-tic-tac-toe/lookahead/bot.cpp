// Looks five moves ahead with alpha-beta, and judges a position by the lines that are still open.

#include <cstdio>
#include <cstring>

const int kDepth = 5;
const int kWin = 100000;
const int kAnyBoard = -1;
const int kLines[8][3] = {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6},
                          {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}};

char** boards;
char* master;

char other(char mark) { return mark == 'X' ? 'O' : 'X'; }

int count(const char* tiles, const int* line, char mark) {
  return (tiles[line[0]] == mark) + (tiles[line[1]] == mark) + (tiles[line[2]] == mark);
}

bool has_line(const char* tiles, char mark) {
  for (int line = 0; line < 8; ++line)
    if (count(tiles, kLines[line], mark) == 3) return true;
  return false;
}

bool is_open(int board) { return master[board] == '-' && std::strchr(boards[board], '-'); }

// A line that only one side can still complete is worth the square of that side's marks in it.
int promise(const char* tiles, char mark) {
  int total = 0;
  for (int line = 0; line < 8; ++line) {
    int mine = count(tiles, kLines[line], mark), theirs = count(tiles, kLines[line], other(mark));
    if (mine == 0 || theirs == 0) total += mine * mine - theirs * theirs;
  }
  return total;
}

int estimate(char mark) {
  int total = 20 * promise(master, mark);
  for (int board = 0; board < 9; ++board)
    if (is_open(board)) total += promise(boards[board], mark);
  return total;
}

// The worth of the position to `mark`, who is to move. Its best move is left in `best`.
int search(char mark, int target, int depth, int alpha, int beta, int& best) {
  if (has_line(master, other(mark))) return -kWin - depth;
  if (depth == 0) return estimate(mark);
  if (target != kAnyBoard && !is_open(target)) target = kAnyBoard;
  bool moved = false;
  for (int move = 0; move < 81 && alpha < beta; ++move) {
    int board = move / 9, tile = move % 9, reply;
    if ((target != kAnyBoard && board != target) || master[board] != '-' || boards[board][tile] != '-')
      continue;
    moved = true;
    boards[board][tile] = mark;
    if (has_line(boards[board], mark)) master[board] = mark;
    int worth = -search(other(mark), tile, depth - 1, -beta, -alpha, reply);
    boards[board][tile] = master[board] = '-';
    if (worth > alpha) {
      alpha = worth;
      best = move;
    }
  }
  return moved ? alpha : 0;
}

int main(int argc, char** argv) {
  if (argc != 13) {
    std::fprintf(stderr, "usage: bot MARK BOARD0 ... BOARD8 MASTER LAST\n");
    return 2;
  }
  boards = argv + 2;
  master = argv[11];
  int target = argv[12][0] == 'x' ? kAnyBoard : argv[12][1] - '0', best = 0;
  search(argv[1][0], target, kDepth, -2 * kWin, 2 * kWin, best);
  std::printf("%d%d\n", best / 9, best % 9);
}
