// What an exported function looks like from C.
#pragma once

#include <string>
#include <vector>

#include "compiler/aot/library.h"
#include "compiler/ir/program.h"

namespace jit::aot {

/// An input or an output.
struct Array {
  std::string name;  ///< a C identifier
  std::string given_name;
  ir::Type type;
  std::string shape_name{};  ///< of the next parameter, if the shape depends on data

  [[nodiscard]] bool is_delivered() const { return !shape_name.empty(); }
};

struct Interface {
  /// Chooses names that are distinct, and safe in C and C++.
  Interface(const std::string& library, const Function& function, const ir::Program& program);

  /// How many arguments follow the host.
  [[nodiscard]] std::size_t argument_count() const;

  std::string symbol;
  std::string summary;
  std::vector<std::string> sizes;
  std::vector<std::string> given_sizes;  ///< as the user spelled them
  std::vector<Array> inputs;
  std::vector<Array> outputs;
  bool allocates = false;  ///< temporaries or outputs, whose sizes depend on data
  bool has_checks = false;
  bool uses_blas = false;
  bool uses_solver = false;  ///< LAPACK, or cuSOLVER
};

/// Whether a size is known before the code runs.
bool follows_from_arguments(const ir::Dim& size);

/// What follows a function's symbol in the names of its four C functions.
inline constexpr std::array<std::string_view, 4> suffixes{"", "_with", "_workspace",
                                                          "_workspace_with"};
inline constexpr std::string_view status_text_suffix = "_status_text";

/// Throws `error` unless these can name a library and its functions together.
void check_names(const std::string& library, const std::vector<std::string>& functions);

/// The text of NAME.h.
std::string header_text(const std::string& library, const std::vector<Interface>& functions,
                        const compiler::Target& target);

}  // namespace jit::aot
