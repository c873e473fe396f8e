// An op's name, and what stands in braces after its operands.
#pragma once

#include "compiler/ir/graph.h"
#include "compiler/ir/type_parser.h"

namespace jit::ir {

/// An error calls it `what`.
Op parse_op(Scanner& scanner, std::string_view what);

/// A node whose text has been read up to its attributes.
struct NodeText {
  Scanner& scanner;
  TypeParser& types;
  Op op;
  Scanner::Position position;
  const std::optional<Type>& stated;  ///< the type of its result
  const std::vector<Type>& operands;
};

Attributes parse_attributes(const NodeText& node);
/// What a `recompute` binds comes into scope.
void parse_region_attributes(Scanner& scanner, TypeParser& types, Op op, Region& region);

}  // namespace jit::ir
