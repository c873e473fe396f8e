// Makes the object file that stands between a C caller and the entry points: tables that describe
// them, C functions that pack their arguments, and what those use of runtime/aot/.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/ir/dim.h"
#include "compiler/target.h"

namespace jit::codegen::aot {

/// A function of the glue, or else an entry point in another object file.
struct Symbol {
  std::string name;
};

/// Elements to embed. They are stored once however often they appear.
struct Bytes {
  std::string_view contents;
};

/// A `glue::Function::measure` that gives these values, or 0 for one that is negative.
struct Measure {
  std::vector<ir::Dim> values;
};

struct Word;
using Words = std::vector<Word>;

/// Eight bytes of a table: a number, or the address of something.
struct Word {
  Word(std::integral auto number) : value(static_cast<std::int64_t>(number)) {}
  Word(std::string text) : value(std::move(text)) {}
  Word(Symbol symbol) : value(std::move(symbol)) {}
  Word(Bytes bytes) : value(bytes) {}
  Word(Measure measure) : value(std::move(measure)) {}
  explicit Word(Words table) : value(std::move(table)) {}

  std::variant<std::int64_t, std::string, Symbol, Bytes, Measure, Words> value;
};

/// A C function that returns `callee(table, host, arguments)`.
struct Wrapper {
  std::string name;
  Symbol callee;
  bool takes_host;             ///< as its first parameter; otherwise the host is null
  std::size_t argument_count;  ///< each is a size or a pointer
};

struct Export {
  Words table;  ///< a `glue::Function`
  std::vector<Wrapper> wrappers;
};

/// `status_text` becomes the name of the function that describes a status. Apart from that and the
/// wrappers, the object has no global symbol, so any number of libraries can be linked together.
std::string glue_object(const std::vector<Export>& exports, const std::string& status_text,
                        const compiler::Target& target);

/// The text of runtime/aot/interface.h.
std::string_view interface_text();

/// All of runtime/aot/, compiled.
std::string_view glue_bitcode();

}  // namespace jit::codegen::aot
