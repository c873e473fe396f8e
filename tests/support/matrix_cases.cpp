#include "compiler/ir/collective.h"
#include "compiler/ir/convolution.h"
#include "compiler/passes/linalg/records.h"
#include "tests/support/primitive_cases.h"

namespace tests {
namespace {

using ir::MatrixFunction;
using ir::Part;

/// A batch of matrices that are far from singular, and whose lower triangles are definite.
Value dominant(Value a) { return a + ir::identity_like(a) * 4; }

Value matrices(Sketch& s, dtype type, const Shape& batch) {
  return dominant(s.input(type, ir::join(batch, {3, 3}), {-1, 1}));
}

array dominant(const array& a) { return a + 4 * jit::eye(3, a.dtype()); }

PrimitiveCase function_of_matrices(MatrixFunction function, Unary eager) {
  return {
      Op::linalg, std::string(name_of(function)), wide_floats,
      [=](Sketch& s, dtype type, const Dim& n) { return linalg(function, matrices(s, type, {n})); },
      [eager = std::move(eager)](const Arrays& x) { return eager(dominant(x[0])); }};
}

PrimitiveCase collective_alone(ir::Pattern pattern, Unary eager) {
  return {Op::collective, std::string(name_of(pattern)), wide_floats,
          [=](Sketch& s, dtype type, const Dim& n) {
            return ir::collective(pattern, s.input(type, {n, 2}),
                                  {0, 0, 1, 0, static_cast<std::int64_t>(type)});
          },
          [eager = std::move(eager)](const Arrays& x) { return eager(x[0]); }};
}

}  // namespace

std::vector<PrimitiveCase> matrix_cases() {
  namespace linalg = jit::linalg;
  return {
      {Op::convolve,
       "along a long axis",
       {int32, float32, float64},
       [](Sketch& s, dtype type, const Dim& n) {
         const Value x = s.input(type, {1, 2 * n, 2, 1}, {-9, 9});
         return convolve(x, s.input(type, {3, 2, 1, 2}, {-9, 9}), {{n}, {3}, {2}, {3}});
       },
       nullptr},
      {Op::convolve, "of many images", wide_floats,
       [](Sketch& s, dtype type, const Dim& n) {
         const Value x = s.input(type, {n, 3, 4, 1, 2});
         return convolve(x, s.input(type, {2, 2, 1, 2, 1}), {{3, 1}, {1, -1}, {1, 3}, {2, 1}});
       },
       nullptr},
      {Op::filter_gradient, "", wide_floats,
       [](Sketch& s, dtype type, const Dim& n) {
         const Value x = s.input(type, {n, 5, 2, 2});
         return filter_gradient(x, s.input(type, {n, 3, 2, 1}), {{2}, {1}, {2}, {1}});
       },
       nullptr},
      {Op::solve, "of many matrices", wide_floats,
       [](Sketch& s, dtype type, const Dim& n) {
         const Value a = matrices(s, type, {n});
         return solve(a, s.input(type, {n, 3, 2}));
       },
       [](const Arrays& x) { return linalg::solve(dominant(x[0]), x[1]); }},
      {Op::solve, "of a triangle and many columns", wide_floats,
       [](Sketch& s, dtype type, const Dim& n) {
         const Value a = matrices(s, type, {});
         return solve(a, s.input(type, {3, n}), Part::lower);
       },
       [](const Arrays& x) {
         return linalg::solve_triangular(dominant(x[0]), x[1], linalg::triangle::lower);
       }},
      function_of_matrices(MatrixFunction::cholesky,
                           [](const array& a) { return linalg::cholesky(a); }),
      function_of_matrices(MatrixFunction::det, [](const array& a) { return linalg::det(a); }),
      function_of_matrices(MatrixFunction::log_det,
                           [](const array& a) { return linalg::slogdet(a).logabsdet; }),
      // These are of a group of one. `tests/distributed` has the others.
      collective_alone(ir::Pattern::max, [](const array& x) { return x; }),
      collective_alone(ir::Pattern::gather, [](const array& x) { return jit::expand_dims(x, 0); }),
      // Its input is integers, since only what has been differentiated already calls a library.
      {Op::library,
       "",
       {int32},
       [](Sketch& s, dtype type, const Dim& n) {
         const Value a = dominant(convert(s.input(type, {n, 3, 3}, {-1, 1}), float64));
         return part_of(jit::passes::Records(ir::Routine::cholesky, a).matrices(), Part::lower);
       },
       nullptr},
  };
}

}  // namespace tests
