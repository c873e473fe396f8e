// The page's markup, style and scripts are the same for every graph. All else, every name and line
// of the user's included, is one JSON value, which the scripts show only as text.
#include "compiler/inspect/page.h"

#include "compiler/inspect/page_data.h"

#define JIT_EMBED(file) ".incbin \"" JIT_WEB_FOLDER "/" file "\"\n"
// clang-format off
asm(".pushsection .rodata\n"
    "arrayjit_page_markup:\n" JIT_EMBED("page.html") ".byte 0\n"
    "arrayjit_page_style:\n" JIT_EMBED("page.css") JIT_EMBED("drawing.css") ".byte 0\n"
    "arrayjit_page_script:\n"
    JIT_EMBED("elements.js") JIT_EMBED("model.js") JIT_EMBED("rows.js") JIT_EMBED("source.js")
    JIT_EMBED("stage.js") JIT_EMBED("drawing.js") JIT_EMBED("fusion.js") JIT_EMBED("memory.js")
    JIT_EMBED("details.js") JIT_EMBED("main.js") ".byte 0\n"
    ".popsection");
// clang-format on
// NOLINTBEGIN(modernize-avoid-c-arrays)
extern "C" [[gnu::visibility("hidden")]] const char arrayjit_page_markup[], arrayjit_page_style[],
    arrayjit_page_script[];
// NOLINTEND(modernize-avoid-c-arrays)

namespace jit::inspect {
namespace {

/// Only a `<` can end a script element or start a comment in it, and in JSON one is in a string.
std::string fit_for_a_script(std::string_view json) {
  std::string text;
  for (const char c : json) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string to_html(const compiler::Lowered& lowered, std::string_view title,
                    std::span<const std::int64_t> sizes) {
  return fmt::format(fmt::runtime(+arrayjit_page_markup), fmt::arg("style", +arrayjit_page_style),
                     fmt::arg("script", +arrayjit_page_script),
                     fmt::arg("data", fit_for_a_script(page_data(lowered, title, sizes))));
}

}  // namespace jit::inspect
