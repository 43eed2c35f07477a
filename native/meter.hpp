#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>

#include "interrupt.hpp"

// Counts a kernel's nodes and hands them in batches to `spend`, a Python callable, which stops the search by
// raising. Call `tick` and `flush` with the GIL released, and keep `spend` alive for as long as the meter.
class Meter {
 public:
  explicit Meter(nanobind::handle spend = {}) : spend_(spend) {}

  uint64_t nodes() const { return nodes_; }

  void tick() {
    if (++nodes_ % kBatch == 0) flush();
  }

  void flush() {
    check_interrupt();
    nanobind::gil_scoped_acquire gil;
    spend_(nodes_ - reported_);
    reported_ = nodes_;
  }

 private:
  static constexpr uint64_t kBatch = 1 << 15;  // some milliseconds
  nanobind::handle spend_;
  uint64_t nodes_ = 0, reported_ = 0;
};
