#pragma once

#include <cstdint>
#include <vector>

namespace mars {

// In the order of matchyard/corewar/redcode.py.
// clang-format off
enum class Opcode { MOV, ADD, SUB, MUL, DIV, MOD, JMZ, JMN, DJN, CMP, SLT, SPL, DAT, JMP, SEQ, SNE, NOP, LDP, STP };
// clang-format on
enum class Modifier { A, B, AB, BA, F, X, I };
enum class Mode {
  Immediate,
  Direct,
  IndirectB,
  DecrementB,
  IncrementB,
  IndirectA,
  DecrementA,
  IncrementA,
  Any
};

// A form is all of an instruction but its two numbers:
//
//   bits 13..9   8..6       5..3     2..0
//        opcode  modifier   A mode   B mode
constexpr uint32_t form_of(Opcode opcode, Modifier modifier, Mode a, Mode b) {
  return uint32_t(opcode) << 9 | uint32_t(modifier) << 6 | uint32_t(a) << 3 | uint32_t(b);
}
constexpr Opcode opcode_of(uint32_t form) { return Opcode(form >> 9); }
constexpr Modifier modifier_of(uint32_t form) { return Modifier(form >> 6 & 7); }
constexpr Mode a_mode_of(uint32_t form) { return Mode(form >> 3 & 7); }
constexpr Mode b_mode_of(uint32_t form) { return Mode(form & 7); }

constexpr uint32_t kForms = (uint32_t(Opcode::STP) + 1) << 9;
constexpr uint32_t kEmpty = form_of(Opcode::DAT, Modifier::F, Mode::Direct, Mode::Direct);

// A Word holds an address. Narrow ones make a cell 8 bytes, and serve every core of up to 65,535 cells.
// Wide ones serve larger cores and rounds that are watched, with slower code that is far smaller.
using Narrow = uint16_t;
using Wide = uint32_t;

template <class Word>
struct alignas(sizeof(Word) == 2 ? 8 : 4) Cell {
  uint32_t form;
  Word a, b;

  bool operator==(const Cell&) const = default;
};

struct Warrior {
  std::vector<Cell<Wide>> code;
  uint32_t start;
  uint32_t pspace;  // The first warrior with the same PIN, or this one.
};

struct Settings {
  uint32_t size, cycles, processes, pspace_size;
};

// One warrior's view of P-space. Cell 0 is never shared.
struct PSpace {
  uint32_t last_result;
  uint32_t* cells;
  uint32_t size;

  uint32_t& operator[](uint32_t index) { return index % size ? cells[index % size] : last_result; }
};

// The addresses that instructions have touched, apart from fetching themselves.
struct Trace {
  std::vector<uint32_t> reads, writes;
};

}  // namespace mars
