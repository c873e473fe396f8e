#include "compiler/aot/interface.h"

#include <algorithm>
#include <set>

#include "compiler/ir/ascii.h"
#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/sizes.h"

namespace jit::aot {
namespace {

constexpr std::size_t longest_name = 200;

/// Keywords of C and C++, and macros of compilers and C libraries that are in lower case.
constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await"
    " co_return co_yield compl complex concept const const_cast consteval constexpr constinit"
    " continue decltype default delete do double dynamic_cast else enum errno explicit export"
    " extern false float for friend goto if imaginary inline int linux long math_errhandling"
    " mutable namespace new noexcept noreturn not not_eq nullptr operator or or_eq private"
    " protected public register reinterpret_cast requires restrict return short signed sizeof"
    " static static_assert static_cast stderr stdin stdout struct switch template this"
    " thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned"
    " using virtual void volatile while xor xor_eq int8_t int16_t int32_t int64_t uint8_t uint16_t"
    " uint32_t uint64_t size_t char8_t char16_t char32_t wchar_t arrayjit_host arrayjit_status ";

/// The C library's archives and headers. A compiler looks in the user's folders first.
constexpr std::string_view system_files =
    " c m dl rt gcc pthread alloca assert complex ctype dirent dlfcn endian errno fcntl features"
    " fenv float getopt inttypes iso646 limits locale malloc math memory poll regex sched search"
    " semaphore setjmp signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib"
    " stdnoreturn string strings syslog termios tgmath threads time uchar unistd wchar wctype ";

bool is_among(std::string_view words, std::string_view name) {
  return words.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

bool is_reserved(std::string_view name) { return is_among(reserved_words, name); }

/// Gives parameters their names. They are in lower case, which keeps them clear of most macros.
class Namer {
 public:
  std::string name(std::string_view wish, std::string_view prefix) {
    std::string stem;
    for (const char c : wish.substr(0, longest_name)) {
      if (ir::is_letter_or_digit(c)) {
        stem += ir::is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
      } else if (!stem.empty() && !stem.ends_with('_')) {
        stem += '_';
      }
    }
    if (stem.ends_with('_')) stem.pop_back();
    if (stem.empty() || !ir::is_letter(stem.front())) stem.insert(0, prefix);
    std::string chosen = stem;
    for (int i = 2; is_reserved(chosen) || !taken_.insert(chosen).second; ++i)
      chosen = fmt::format("{}_{}", stem, i);
    return chosen;
  }

 private:
  std::set<std::string> taken_{"host", "workspace"};
};

std::vector<Array> named(const std::vector<ir::Type>& types, const std::vector<std::string>& given,
                         std::string_view prefix, Namer& namer) {
  std::vector<Array> arrays;
  for (std::size_t i = 0; i < types.size(); ++i) {
    std::string wish = i < given.size() ? given[i] : "";
    if (wish.empty())
      wish = types.size() == 1 ? std::string(prefix) : fmt::format("{}{}", prefix, i);
    Array& array = arrays.emplace_back(Array{namer.name(wish, prefix), wish, types[i]});
    if (ir::is_measured(array.type.shape)) array.shape_name = namer.name(array.name + "_shape", "");
  }
  return arrays;
}

void check_identifier(const std::string& name, std::string_view of) {
  const auto is_allowed = [](char c) { return ir::is_letter_or_digit(c) || c == '_'; };
  if (name.empty() || name.size() > longest_name || !ir::is_letter(name.front()) ||
      !std::ranges::all_of(name, is_allowed)) {
    throw error(fmt::format(
        "aot_library: {:?} cannot name a {}; use up to {} ASCII letters, digits and _, and start "
        "with a letter",
        name.substr(0, longest_name), of, longest_name));
  }
}

}  // namespace

Interface::Interface(const std::string& library, const Function& function,
                     const ir::Program& program)
    : symbol(library + "_" + function.name), summary(function.summary) {
  const ir::Graph& graph = function.graph;
  Namer namer;
  given_sizes = ir::size_names(graph);
  for (const std::string& size : given_sizes) sizes.push_back(namer.name(size, "n"));
  inputs = named(graph.types(graph.parameters), function.inputs, "x", namer);
  outputs = named(graph.types(graph.outputs), function.outputs, "y", namer);

  allocates = std::ranges::any_of(outputs, &Array::is_delivered);
  ir::for_each_step(program, [&](const ir::Step& step) {
    const auto* control = std::get_if<ir::Control>(&step);
    const auto* kernel = std::get_if<ir::Kernel>(&step);
    allocates |= control != nullptr && !control->workspace && ir::workspace_of(*control) != 0;
    allocates |= kernel != nullptr && !follows_from_arguments(kernel->scratch_bytes);
    has_checks |= std::holds_alternative<ir::Check>(step);
    uses_blas |= std::holds_alternative<ir::Product>(step);
    uses_solver |= std::holds_alternative<ir::LibraryCall>(step);
  });
}

std::size_t Interface::argument_count() const {
  return sizes.size() + inputs.size() + outputs.size() +
         std::ranges::count_if(outputs, &Array::is_delivered) + 1;
}

bool follows_from_arguments(const ir::Dim& size) {
  return !ir::any_atom(size,
                       [](const ir::Atom& atom) { return atom.is_variable() && atom.id < 0; });
}

void check_names(const std::string& library, const std::vector<std::string>& functions) {
  check_identifier(library, "library");
  if (library == "arrayjit" || library.starts_with("arrayjit_") || library.starts_with("ARRAYJIT"))
    throw error(fmt::format("aot_library: the name {} is kept for arrayjit's own use", library));
  if (is_among(system_files, library)) {
    throw error(fmt::format(
        "aot_library: a library named {} would hide the C library's file of that name", library));
  }
  std::set<std::string> symbols{library + std::string(status_text_suffix)};
  for (const std::string& function : functions) {
    check_identifier(function, "function");
    for (const std::string_view suffix : suffixes) {
      const std::string symbol = fmt::format("{}_{}{}", library, function, suffix);
      if (is_reserved(symbol) || !symbols.insert(symbol).second) {
        throw error(fmt::format(
            "aot_library: the function {} needs the C name {}, which is taken; choose another",
            function, symbol));
      }
    }
  }
}

}  // namespace jit::aot
