// For libFuzzer. The variable PARSER names the parser, which must take a text or else refuse it
// with one of its documented errors.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>

#include "compiler/ir/parser.h"
#include "compiler/ir/text.h"
#include "compiler/ir/verifier.h"
#include "frontend/files/npy.h"
#include "frontend/files/safetensors_header.h"
#include "frontend/numpy/subscripts.h"

namespace {

using namespace jit;

const runtime::Site site{"fuzz", {}};

/// What is accepted is well typed, and reads back from its own text.
void graph(std::string_view text) {
  const ir::Graph parsed = ir::parse(text, "fuzz.jit").graph;
  ir::verify(parsed);
  const std::string written = ir::to_text(parsed);
  try {
    runtime::ensure(ir::to_text(ir::parse(written, "again.jit").graph) == written,
                    "a text reads back");
  } catch (const io_error& refusal) {
    runtime::unreachable(refusal.what());
  }
}

/// The text is the header, unless it has the magic string of its own.
void npy(std::string_view text) {
  std::string file(text);
  if (!text.starts_with(frontend::npy_magic)) {
    const std::string version_and_length = {1, 0, static_cast<char>(text.size() & 0xFF),
                                            static_cast<char>(text.size() >> 8)};
    file = std::string(frontend::npy_magic) + version_and_length + file + std::string(512, '\1');
  }
  std::size_t next = 0;
  frontend::ByteStream stream(
      {site, "fuzz.npy"}, file.size(), [&](void* target, std::size_t bytes) {
        runtime::ensure(next + bytes <= file.size(), "a read stays in the file");
        std::memcpy(target, file.data() + next, bytes);
        next += bytes;
      });
  const frontend::StoredLayout layout = frontend::read_npy_header(stream);
  runtime::ensure(frontend::stored_bytes(layout, stream.subject()) <= stream.remaining(),
                  "the elements follow");
}

void safetensors(std::string_view text) {
  frontend::parse_safetensors_header(text, {site, "fuzz.safetensors"});
}

/// A digit for the rank of each operand, and then the subscripts.
void subscripts(std::string_view text) {
  std::vector<int> ranks;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1))
    ranks.push_back(text[0] == '9' ? max_rank : text[0] - '0');
  if (ranks.empty()) return;
  const frontend::Subscripts labels = frontend::parse_subscripts(text, ranks, site);
  for (std::size_t i = 0; i < ranks.size(); ++i)
    runtime::ensure(std::ssize(labels.operands.at(i)) == ranks[i], "each axis has a label");
  for (const int label : labels.result) {
    runtime::ensure(
        std::ranges::any_of(labels.operands,
                            [&](const ir::Axes& own) { return ir::contains(own, label); }),
        "a label of the result is an operand's");
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const std::map<std::string, void (*)(std::string_view)> parsers = {
      {"graph", graph}, {"npy", npy}, {"safetensors", safetensors}, {"einsum", subscripts}};
  static const char* const name = std::getenv("PARSER");
  const auto parser = parsers.at(name != nullptr ? name : "");
  // NOLINTBEGIN(bugprone-empty-catch)
  try {
    parser({reinterpret_cast<const char*>(bytes), size});
  } catch (const io_error&) {
  } catch (const limit_error&) {
  } catch (const shape_error&) {
    if (parser != subscripts) throw;
  }
  // NOLINTEND(bugprone-empty-catch)
  return 0;
}
