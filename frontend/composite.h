#pragma once

#include <vector>

#include "frontend/placement.h"
#include "frontend/promotion.h"

namespace jit::frontend {

/// A function that is written with other array functions. While this lives they report the user's
/// call and line as theirs, and promote by NumPy's rules; the user's own mode applies only to the
/// user's operands, through the members here. Those operands also decide where they all run.
class Composite {
 public:
  explicit Composite(const Site& call);
  Composite(std::string_view name, detail::here where) : Composite(site_of(name, where)) {}
  Composite(std::string_view name, const operand& first) : Composite(name, Access::where(first)) {}
  Composite(const Composite&) = delete;
  Composite& operator=(const Composite&) = delete;
  ~Composite() { settings = users_; }

  /// The operand as an array that is not weak.
  [[nodiscard]] array input(const operand& x) const;

  [[nodiscard]] dtype result_type(std::initializer_list<operand> operands) const;
  [[nodiscard]] dtype result_type(const std::vector<array>& operands) const;
  /// The operands in their common dtype, none of them weak.
  [[nodiscard]] std::vector<array> promoted(std::initializer_list<operand> operands) const;
  [[nodiscard]] std::vector<array> promoted(const std::vector<array>& operands) const;

  [[nodiscard]] dtype as_floating(dtype type) const;
  [[nodiscard]] dtype as_quotient(dtype type) const;

  const Site site;

 private:
  [[nodiscard]] std::vector<array> arrays_of(std::initializer_list<operand> operands) const;

  Settings users_;
  mutable Placement placement_;
};

}  // namespace jit::frontend
