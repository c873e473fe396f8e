// Numbers and constants as text, in both directions. Every bit survives the trip.
#pragma once

#include "compiler/ir/graph.h"
#include "compiler/ir/scanner.h"

namespace jit::ir {

/// The shortest decimal that reads back as `value`. A NaN other than the usual one shows its
/// mantissa, as "nan(0x1)", and a complex number is "(real, imaginary)".
std::string number_text(const Scalar& value);
Scalar parse_number(Scanner& scanner, dtype type);

/// Whether the next token starts a number of some dtype.
bool sees_number(const Scanner& scanner);
void skip_number(Scanner& scanner);

/// A list of a few elements, or `base64 "..."` with the little-endian bytes of many.
std::string elements_text(const Tensor& tensor);
/// The first few elements, and "..." if there are more.
std::string abridged_elements_text(const Tensor& tensor);
/// Stops at the closing brace. The sizes of `type` are constant.
Tensor parse_elements(Scanner& scanner, const Type& type);

}  // namespace jit::ir
