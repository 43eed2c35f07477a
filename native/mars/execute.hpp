// What each instruction does. There is a handler for each form, which ends by jumping to the next one's.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "redcode.hpp"

#ifdef MARS_FEW_FORMS  // For builds under sanitizers, which compile several times more slowly.
#define MARS_INLINE inline
#else
#define MARS_INLINE [[gnu::always_inline]] inline
#endif

namespace mars {

// The living warriors take one process each in turn, so their queues are interleaved in one array with
// one head. Each has a lane of it. With two warriors, a having three processes and b one:
//
//   a0 b0 a1 .. a2 .. ..
//   ^head    ^b's tail ^a's tail
template <class Word>
struct Lane {
  Word* tail;
  Lane* next;
  ptrdiff_t room;  // How far the tail may lead the head, by the limit on processes.
  PSpace* pspace;
  Trace* trace;
  uint32_t warrior;
};

// A handler runs from the process at `head`, whose address is `pc`, until the head reaches `stop` or a
// warrior dies, and returns the new head. The arguments are many so that they stay in registers.
template <class Word>
struct Handler {
  Word* (*run)(Cell<Word>* core, size_t size, size_t pc, Word* head, Lane<Word>* lane, size_t lanes,
               Word* stop, const Handler* handlers);
};

// The core, as one instruction sees it. All arithmetic is modulo its size.
template <class Word>
struct Core {
  Cell<Word>* cells;
  size_t size;
  Trace* trace;

  MARS_INLINE size_t add(size_t x, size_t y) const { return x + y >= size ? x + y - size : x + y; }
  MARS_INLINE size_t subtract(size_t x, size_t y) const { return x < y ? x - y + size : x - y; }
  MARS_INLINE size_t after(size_t x) const { return x + 1 == size ? 0 : x + 1; }
  MARS_INLINE size_t before(size_t x) const { return (x ? x : size) - 1; }

  MARS_INLINE const Cell<Word>& read(size_t address) const {
    if constexpr (std::is_same_v<Word, Wide>)
      if (trace) trace->reads.push_back(address);
    return cells[address];
  }

  MARS_INLINE Cell<Word>& write(size_t address) const {
    if constexpr (std::is_same_v<Word, Wide>)
      if (trace) trace->writes.push_back(address);
    return cells[address];
  }
};

// Evaluates an operand of `current`: gives its address, and copies the cell there before any increment.
// An immediate operand is the instruction as it was fetched, whatever the other operand did to it. That is
// pMARS 0.9.2's way and exhaust's; the 0.9.4 of 2022 reads the cell again.
template <Mode mode, class Word>
MARS_INLINE size_t evaluate(Core<Word> core, size_t pc, const Cell<Word>& current, size_t number, Mode actual,
                            Cell<Word>& value) {
  using enum Mode;
  if constexpr (mode != Any) actual = mode;
  if (actual == Immediate) {
    value = current;
    return pc;
  }
  const size_t via = core.add(pc, number);
  if constexpr (mode != Direct && mode != Immediate) {
    if (actual != Direct) {
      const auto field = actual >= IndirectA ? &Cell<Word>::a : &Cell<Word>::b;
      size_t pointer = core.read(via).*field;
      if (actual == DecrementA || actual == DecrementB)
        core.write(via).*field = pointer = core.before(pointer);
      const size_t address = core.add(via, pointer);
      value = core.cells[address];
      if (actual == IncrementA || actual == IncrementB) core.write(via).*field = core.after(pointer);
      return address;
    }
  }
  value = core.cells[via];
  return via;
}

// The fields that a modifier pairs: which of the B operand's it uses, and what of the A operand's meets each.
template <Modifier modifier>
struct Fields {
  using enum Modifier;
  static constexpr bool a = modifier != B && modifier != AB;
  static constexpr bool b = modifier != A && modifier != BA;
  static constexpr bool crossed = modifier == AB || modifier == BA || modifier == X;
};

// Sets one field to `y op x`. False, and no change, on a division by zero.
template <Opcode opcode, class Word>
MARS_INLINE bool calculate(Core<Word> core, Word& field, size_t y, size_t x) {
  using enum Opcode;
  if ((opcode == DIV || opcode == MOD) && x == 0) return false;
  if constexpr (opcode == MOV) field = x;
  if constexpr (opcode == ADD) field = core.add(y, x);
  if constexpr (opcode == SUB) field = core.subtract(y, x);
  if constexpr (opcode == MUL) field = uint32_t(y * x) % uint32_t(core.size);  // 32 bits, as in pMARS
  if constexpr (opcode == DIV) field = y / x;
  if constexpr (opcode == MOD) field = y % x;
  return true;
}

constexpr size_t kDead = SIZE_MAX;

// Does the work of an instruction whose operands are evaluated. Gives where the process goes on, or kDead.
template <Opcode opcode, Modifier modifier, class Word>
MARS_INLINE size_t operate(Core<Word> core, size_t pc, size_t a_address, const Cell<Word>& a,
                           size_t b_address, const Cell<Word>& b, PSpace* pspace) {
  using enum Opcode;
  using Use = Fields<modifier>;
  const size_t next = core.after(pc);
  const size_t for_a = Use::crossed ? a.b : a.a, for_b = Use::crossed ? a.a : a.b;
  if constexpr (opcode <= MOD || opcode == SEQ || opcode == SNE || opcode == SLT || opcode >= LDP)
    core.read(a_address);
  if constexpr (opcode != MOV && opcode != LDP && opcode != DAT && opcode != JMP && opcode != SPL &&
                opcode != NOP)
    core.read(b_address);

  if constexpr (opcode == DAT) {
    return kDead;
  } else if constexpr (opcode == JMP) {
    return a_address;
  } else if constexpr (opcode == MOV && modifier == Modifier::I) {
    core.write(b_address) = a;
  } else if constexpr (opcode <= MOD) {
    Cell<Word>& target = core.write(b_address);
    bool lives = true;
    if constexpr (Use::a) lives &= calculate<opcode>(core, target.a, b.a, for_a);
    if constexpr (Use::b) lives &= calculate<opcode>(core, target.b, b.b, for_b);
    if (!lives) return kDead;
  } else if constexpr (opcode == JMZ || opcode == JMN) {
    const bool zero = (!Use::a || b.a == 0) && (!Use::b || b.b == 0);
    if (zero == (opcode == JMZ)) return a_address;
  } else if constexpr (opcode == DJN) {
    Cell<Word>& target = core.write(b_address);
    if constexpr (Use::a) target.a = core.before(target.a);
    if constexpr (Use::b) target.b = core.before(target.b);
    if ((Use::a && b.a != 1) || (Use::b && b.b != 1)) return a_address;
  } else if constexpr (opcode == SEQ || opcode == SNE) {
    const bool equal = (modifier != Modifier::I || a.form == b.form) && (!Use::a || for_a == b.a) &&
                       (!Use::b || for_b == b.b);
    if (equal == (opcode == SEQ)) return core.after(next);
  } else if constexpr (opcode == SLT) {
    if ((!Use::a || for_a < b.a) && (!Use::b || for_b < b.b)) return core.after(next);
  } else if constexpr (opcode == LDP) {
    if constexpr (Use::a) core.write(b_address).a = (*pspace)[for_a];
    if constexpr (Use::b) core.write(b_address).b = (*pspace)[for_b];
  } else if constexpr (opcode == STP) {
    (*pspace)[Use::a ? b.a : b.b] = Use::a ? for_a : for_b;
  }
  return next;
}

template <class Word, Opcode opcode, Modifier modifier, Mode a_mode, Mode b_mode>
Word* execute(Cell<Word>* cells, size_t size, size_t pc, Word* head, Lane<Word>* lane, size_t lanes,
              Word* stop, const Handler<Word>* handlers) {
  const Core<Word> core{cells, size, lane->trace};
  const Cell<Word> current = cells[pc];
  Cell<Word> a, b;
  const size_t a_address = evaluate<a_mode>(core, pc, current, current.a, a_mode_of(current.form), a);
  const size_t b_address = evaluate<b_mode>(core, pc, current, current.b, b_mode_of(current.form), b);
  const size_t next = operate<opcode, modifier>(core, pc, a_address, a, b_address, b, lane->pspace);

  Word* tail = lane->tail;
  if ((opcode == Opcode::DAT || opcode == Opcode::DIV || opcode == Opcode::MOD) && next == kDead) {
    if (tail == head + lanes) return head + 1;
  } else {
    *tail = next;
    tail += lanes;
    if (opcode == Opcode::SPL && tail - head <= lane->room) {
      *tail = a_address;
      tail += lanes;
    }
    lane->tail = tail;
  }

  // An optimising compiler makes this call a jump. Where one does not, `stop` bounds the stack.
  if (++head == stop) return head;
  return handlers[cells[*head].form].run(cells, size, *head, head, lane->next, lanes, stop, handlers);
}

// The one modifier that stands for all those that make an opcode do the same.
constexpr Modifier canonical(Opcode opcode, Modifier modifier) {
  using enum Opcode;
  using enum Modifier;
  if (opcode == DAT || opcode == JMP || opcode == SPL || opcode == NOP) return B;
  if (opcode == LDP || opcode == STP) return modifier >= F ? B : modifier;
  if (opcode == JMZ || opcode == JMN || opcode == DJN)
    return modifier >= F ? F : modifier == A || modifier == BA ? A : B;
  return modifier == I && opcode != MOV && opcode != SEQ && opcode != SNE ? F : modifier;
}

// Whether an instruction is common enough to earn a handler for each of the 64 pairs of modes.
// The others look at their modes as they run: a handler for every form would take minutes to compile.
constexpr bool common(Opcode opcode, Modifier modifier) {
  using enum Opcode;
  using enum Modifier;
#ifdef MARS_FEW_FORMS
  if (opcode != MOV || modifier != I) return false;
#endif
  if (opcode == MUL || opcode == DIV || opcode == MOD || opcode == LDP || opcode == STP) return false;
  if (opcode == SEQ || opcode == SNE)
    return modifier == I || modifier == F || modifier == B || modifier == AB;
  if (opcode == SLT) return modifier == B || modifier == AB;
  return modifier != X;
}

// Fills in the handlers of the 64 forms that start at `first`, which differ only in their modes.
template <class Word, uint32_t first, uint32_t... modes>
constexpr void fill(std::array<Handler<Word>, kForms>& table, std::integer_sequence<uint32_t, modes...>) {
  constexpr Opcode opcode = opcode_of(first) == Opcode::CMP ? Opcode::SEQ : opcode_of(first);
  constexpr Modifier modifier = canonical(opcode, std::min(modifier_of(first), Modifier::I));
  if constexpr (std::is_same_v<Word, Narrow> && common(opcode, modifier))
    ((table[first + modes].run = execute<Word, opcode, modifier, a_mode_of(modes), b_mode_of(modes)>), ...);
  else
    std::fill_n(&table[first], 64, Handler<Word>{execute<Word, opcode, modifier, Mode::Any, Mode::Any>});
}

template <class Word>
constexpr auto kHandlers = []<uint32_t... row>(std::integer_sequence<uint32_t, row...>) {
  std::array<Handler<Word>, kForms> table{};
  (fill<Word, row * 64>(table, std::make_integer_sequence<uint32_t, 64>()), ...);
  return table;
}(std::make_integer_sequence<uint32_t, kForms / 64>());

}  // namespace mars
