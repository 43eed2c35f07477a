#pragma once

#include <nanobind/nanobind.h>

// Lets Ctrl-C stop a kernel that has released the GIL: throws if a Python signal handler raised.
// It takes the GIL, so call it every few milliseconds at most, from the thread that Python called.
inline void check_interrupt() {
  nanobind::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
}
