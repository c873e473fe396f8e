#include <algorithm>

#include <fmt/ranges.h>

#include "compiler/aot/interface.h"
#include "compiler/codegen/aot/glue.h"
#include "compiler/ir/dim_analysis.h"

namespace jit::aot {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t line_width = 100;

/// A user's text, as lines of a block comment. It cannot end the comment, open another, join lines
/// by a backslash or a trigraph, or hold what a terminal or an editor would act on.
std::string commented(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(
        text.size(), line.size() + (text.substr(line.size()).starts_with("\r\n") ? 2 : 1)));
    const std::string quoted = fmt::format("{:?}", line);
    safe += line.empty() ? " *" : " * ";
    for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
      if (quoted[i] == '\\' && (quoted[i + 1] == '"' || quoted[i + 1] == '\\')) ++i;
      const std::array pair{safe.back(), quoted[i]};
      for (const std::string_view danger : {"*/", "/*", "??"}) {
        if (std::ranges::equal(pair, danger)) safe += ' ';
      }
      safe += quoted[i];
    }
    safe.erase(safe.find_last_not_of(' ') + 1);
    safe += safe.ends_with('\\') ? ".\n" : "\n";
  }
  return safe;
}

std::string c_type(dtype type) {
  if (type == bool_) return "bool";
  if (is_integer(type)) return fmt::format("{}_t", type);
  if (is_half(type)) return "uint16_t";
  return real_dtype(type) == float32 ? "float" : "double";
}

std::string type_text(const ir::Type& type, const Texts& sizes) {
  Texts axes;
  for (const ir::Dim& size : type.shape) {
    const auto renamed = [&](const ir::Atom& atom) {
      return std::optional(ir::Dim::size(atom.id, sizes.at(atom.id)));
    };
    axes.push_back(follows_from_arguments(size) ? to_string(substitute(size, renamed)) : "?");
  }
  return fmt::format("{}[{}]{}", type.element, fmt::join(axes, ", "),
                     is_complex(type.element) ? ", as pairs of real and imaginary parts"
                     : is_half(type.element)  ? ", as bits"
                                              : "");
}

std::string declaration(std::string_view result, const std::string& name, const Texts& parameters) {
  std::string text = fmt::format("{} {}(", result, name);
  std::size_t column = text.size();
  for (const std::string& parameter : parameters) {
    const bool is_first = text.ends_with('(');
    const bool wraps = column + parameter.size() + 4 > line_width;
    text += fmt::format("{}{}{}", is_first ? "" : ",",
                        wraps      ? "\n    "
                        : is_first ? ""
                                   : " ",
                        parameter);
    column = (wraps ? 4 : column + 2) + parameter.size();
  }
  return text + (parameters.empty() ? "void);\n" : ");\n");
}

std::string function_comment(const Interface& function, bool is_for_gpu) {
  std::vector<std::pair<std::string, std::string>> rows;
  const auto original = [](const std::string& name, const std::string& given) {
    return given == name ? "" : fmt::format("  {:?}", given);
  };
  for (std::size_t i = 0; i < function.sizes.size(); ++i) {
    const std::string& size = function.sizes[i];
    rows.emplace_back(size, "size    0 or more" + original(size, function.given_sizes[i]));
  }
  const auto add = [&](const Array& array, std::string_view role) {
    rows.emplace_back(array.name,
                      fmt::format("{:8}{}{}", role, type_text(array.type, function.sizes),
                                  original(array.name, array.given_name)));
    if (array.is_delivered())
      rows.emplace_back(array.shape_name, fmt::format("output  int64[{}]", array.type.rank()));
  };
  for (const Array& input : function.inputs) add(input, "input");
  for (const Array& output : function.outputs) add(output, "output");

  std::size_t width = 0;
  for (const auto& [name, meaning] : rows) width = std::max(width, name.size());
  std::string text = function.symbol + (function.summary.empty() ? "" : ": " + function.summary);
  text += text.ends_with('\n') ? "\n" : "\n\n";
  for (const auto& [name, meaning] : rows)
    text += fmt::format("  {:{}}  {}\n", name, width, meaning);
  if (std::ranges::any_of(function.outputs, &Array::is_delivered)) {
    text += fmt::format(
        "\nA size shown as ? depends on data. Such an output is allocated by the call, and you "
        "free it, with\nthe host's release or else {}. It is NULL if it is empty, or after an "
        "error.{}\n",
        is_for_gpu ? "cuMemFree" : "free", is_for_gpu ? "\nIts shape is in the CPU's memory." : "");
  } else if (function.allocates) {
    text += "\nIt allocates temporaries whose sizes depend on data, and frees them.\n";
  }
  if (function.uses_solver) {
    text += fmt::format("\nIt calls {}, and may allocate a workspace for that.\n",
                        is_for_gpu ? "cuSOLVER" : "LAPACK");
  }
  if (is_for_gpu && function.has_checks) text += "\nIt has checks, so it waits for the GPU.\n";
  return "/*\n" + commented(text) + " */\n";
}

std::string declarations(const Interface& function) {
  Texts sizes;
  for (const std::string& size : function.sizes) sizes.push_back("int64_t " + size);
  Texts all = sizes;
  for (const Array& input : function.inputs)
    all.push_back(fmt::format("const {}* {}", c_type(input.type.element), input.name));
  for (const Array& output : function.outputs) {
    all.push_back(fmt::format("{}{} {}", c_type(output.type.element),
                              output.is_delivered() ? "**" : "*", output.name));
    if (output.is_delivered()) all.push_back("int64_t* " + output.shape_name);
  }
  all.emplace_back("void* workspace");
  const Texts host{"const arrayjit_host* host"};
  const std::string& name = function.symbol;
  return declaration("size_t", name + "_workspace", sizes) + declaration("int", name, all) +
         declaration("size_t", name + "_workspace_with", ir::join(host, sizes)) +
         declaration("int", name + "_with", ir::join(host, all));
}

std::string introduction(const std::string& library, const std::vector<Interface>& functions,
                         const compiler::Target& target) {
  const std::string processor = target.cpu == "generic" ? "AArch64" : target.cpu;
  const bool uses_solver = std::ranges::any_of(functions, &Interface::uses_solver);
  std::string text = fmt::format(
      R"(The library {0}, made by arrayjit for {1}. Link with -l{0}{2} -lm.

Arrays are dense and row-major. An empty one may be NULL. Inputs are never written to, and
an output may overlap nothing else. Each function NAME comes in four forms:

  NAME_workspace       gives the bytes of workspace that these sizes need; 0 for bad sizes too
  NAME                 runs on the calling thread, and returns an arrayjit_status; 0 is success
  NAME_workspace_with  also counts what the host's threads need
  NAME_with            also takes the host's error buffer, threads, allocator and stream

A workspace needs no alignment, and keeps nothing between calls. Calls may run at the same time
if each has its own. They allocate nothing, unless their comments say so.
)",
      library, processor, uses_solver && !target.is_gpu() ? " -llapack -lblas" : "");
  if (!target.is_gpu()) return text;
  return text + fmt::format(
                    R"(
Arrays and the workspace are in the memory of the GPU whose context is current, and arrays start
at multiples of {} bytes. A call queues its work on the host's stream, or else the default one.
A function's first call in a context loads its code and constants there.
At run time it needs NVIDIA's driver{}{}.
)",
                    target.vector_bytes,
                    std::ranges::any_of(functions, &Interface::uses_blas) ? " and cuBLASLt" : "",
                    uses_solver ? " and cuSOLVER" : "");
}

}  // namespace

std::string header_text(const std::string& library, const std::vector<Interface>& functions,
                        const compiler::Target& target) {
  std::string body;
  for (const Interface& function : functions)
    body += function_comment(function, target.is_gpu()) + declarations(function) + "\n";
  // The linker would take whichever of two such functions it met first, and say nothing.
  std::string claims;
  for (const Interface& function : functions) {
    claims += fmt::format(
        "#ifdef ARRAYJIT_DEFINES_{0}\n#error \"another library has a function named {0}\"\n#endif\n"
        "#define ARRAYJIT_DEFINES_{0}\n",
        function.symbol);
  }
  return fmt::format(R"(/*
{1} */
#ifndef ARRAYJIT_LIBRARY_{0}_H
#define ARRAYJIT_LIBRARY_{0}_H

{2}
#ifdef __cplusplus
extern "C" {{
#endif

{3}/* What a status means. The host's error buffer gets more detail. */
const char* {0}{4}(int status);

#ifdef __cplusplus
}}
#endif

{5}
#endif
)",
                     library, commented(introduction(library, functions, target)),
                     codegen::aot::interface_text(), body, status_text_suffix, claims);
}

}  // namespace jit::aot
