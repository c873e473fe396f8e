// What the functions of `linalg` have in common.
#pragma once

#include <jit/linalg.h>

#include "compiler/ir/matrices.h"
#include "frontend/call_body.h"
#include "frontend/composite.h"

namespace jit::frontend {

struct MatrixOptions {
  linalg::triangle part{};
  linalg::on_failure outcome{};
  bool has_unit_diagonal = false;
  bool is_complete = false;
};

using MatrixBody = ir::Values (*)(const ir::Values& x, const MatrixOptions& options,
                                  const Site& site);

/// A call on matrices, and perhaps on right-hand sides, in the float that holds both.
class MatrixCall : public Composite {
 public:
  enum class Form : bool { any, square };

  MatrixCall(std::string_view name, const operand& a, Form form);
  MatrixCall(std::string_view name, const operand& a, const operand& b, Form form);

  /// Adds the tolerance as a last input, with the matrices' batch axes and two of size 1.
  void add_tolerance(const std::optional<array>& rtol);

  /// The first result loses its last axis if the right-hand side was a vector.
  [[nodiscard]] Arrays run(MatrixBody body, const MatrixOptions& options = {}) const;

 private:
  void take(Arrays operands, Form form);

  Arrays inputs_;
  dtype type_{};  ///< of the results
  bool has_vector_ = false;
};

/// `result`, whose batch axes `is_good` broadcasts to, after a check of it or with NaNs where it
/// is false.
ir::Value guarded_by(ir::Value is_good, ir::Value result, linalg::on_failure outcome,
                     const Site& site, std::string_view problem);

/// The batch axes that both broadcast to.
ir::Shape common_batch(ir::Value a, ir::Value b);
ir::Value with_batch(ir::Value a, const ir::Shape& batch);

}  // namespace jit::frontend
