// The types and sizes in a graph's text, and the symbols that they may mention.
#pragma once

#include <map>

#include "compiler/ir/scanner.h"
#include "compiler/ir/type.h"

namespace jit::ir {

class TypeParser {
 public:
  explicit TypeParser(Scanner& scanner) : scanner_(scanner) {}

  /// The list after `sizes`, which numbers them.
  void declare_sizes();

  dtype element();
  Type type();
  Dim size();
  /// In brackets.
  Shape sizes();
  /// The symbol that a node defines, such as `k0`. Only a `measure` may repeat one, of another.
  Dim definition(bool is_measure);

  /// Fails unless the compiler can work with an array of this type.
  void require_within_limits(const Type& type, Scanner::Position position) const;

  /// Fails unless every name is among those of a graph, which keeps only the ones that it mentions.
  void require_mentioned(const std::vector<std::string>& names, Scanner::Position position) const;

  /// Whether a name that is new stands for a new size, as it does among a program's parameters.
  bool admits_new_sizes = false;

  /// A size that the program computes: `steps`, or a measured one.
  struct Computed {
    Dim size;
    bool is_measure;  ///< or else a `recompute` binds it
  };
  /// Those in scope, the innermost last.
  std::vector<Computed> computed;

 private:
  Dim product();
  Dim factor();
  Dim symbol();
  Dim add_size(int id, std::string_view name, Scanner::Position position);
  Dim times(const Dim& a, const Dim& b, Scanner::Position position) const;
  void require_simple(std::int64_t atoms, Scanner::Position position) const;

  Scanner& scanner_;
  std::map<std::string_view, Dim> named_;
  std::map<int, std::string_view>
      names_;  ///< of the sizes so far, by number; empty for an unnamed one
  int depth_ = 0;
};

/// Whether a size can have this name, which no other symbol could be mistaken for.
bool is_size_name(std::string_view name);

}  // namespace jit::ir
