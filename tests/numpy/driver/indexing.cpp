#include "table.h"

namespace driver {

READS(jit::bounds) { return enumerator<jit::bounds>(argument, {"check", "clip", "fill", "wrap"}); }

namespace {

using Index = std::vector<jit::index>;
using jit::bounds;

/// Makes a write to `x`, whose memory is its own or else `shared` with a second result.
template <class Write>
Table::value_type write_row(const char* name, Write write) {
  return row<array*, Index, array, bool>(
      name, [write](array* x, const Index& index, const array& value, bool shared) {
        const Arrays others = shared ? Arrays{*x} : Arrays{};
        write(*x, index, value);
        return std::pair(*x, others);
      });
}

}  // namespace

#define WRITE(symbol)           \
  write_row("x[i]" #symbol "v", \
            [](array& x, const Index& index, const array& v) { x(index) symbol v; })

#define COMPOUND(symbol)                               \
  WRITE(symbol), row<array*, operand>("x" #symbol "v", \
                                      [](array* x, const operand& v) { return *x symbol v; })

#define WITHIN(symbol)                                                                            \
  row<array*, Index, Index>("x[i]" #symbol "x[j]", [](array* x, const Index& i, const Index& j) { \
    (*x)(i) symbol (*x)(j);                                                                       \
    return *x;                                                                                    \
  })

#define AT(name, ...)                                \
  row<array, Index, __VA_ARGS__>("x.at[i]." #name, [ \
  ](const array& x, const Index& index, const auto&... rest) RETURNS(x.at(index).name(rest...)))

Table indexing_table() {
  return {
      // An array that is not const gives a `selection`.
      row<array*, Index>("x[i]", [](array* x, const Index& index) -> array { return (*x)(index); }),
      WRITE(=),
      // clang-format off
      COMPOUND(+=), COMPOUND(-=), COMPOUND(*=), COMPOUND(/=), COMPOUND(%=),
      COMPOUND(&=), COMPOUND(|=), COMPOUND(^=), COMPOUND(<<=), COMPOUND(>>=),
      // clang-format on
      WITHIN(=),
      WITHIN(+=),
      AT(get, bounds, MaybeArray),
      AT(set, operand, bounds),
      AT(add, operand, bounds),
      AT(subtract, operand, bounds),
      AT(multiply, operand, bounds),
      AT(min, operand, bounds),
      AT(max, operand, bounds),
      FUNCTION(dynamic_slice, operand, Arrays, shape, bounds),
      FUNCTION(dynamic_update_slice, array, operand, Arrays, bounds),
  };
}

}  // namespace driver
