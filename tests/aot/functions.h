// What the tests export, and the calls that they make. program/main.c lists the same functions.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <jit/jit.h>

namespace tests {

using Arrays = std::vector<jit::array>;

struct Call {
  std::vector<std::int64_t> sizes;  ///< of the names in the specs, in order of first mention
  Arrays inputs{};                  ///< if there are none, they are drawn
  bool is_large = false;            ///< enough to be shared among threads
};

struct Function {
  std::string name;
  std::vector<jit::spec> specs;
  std::function<Arrays(const Arrays&)> body;
  std::vector<Call> calls;
  bool checks_nans = false;
};

std::vector<Function> functions();

/// The same numbers for the same seed, from -2 to 2, or else any bits if they are integers.
jit::array drawn(jit::dtype type, const std::vector<std::int64_t>& sizes, unsigned seed);

std::string bytes_of(const jit::array& x);

}  // namespace tests
