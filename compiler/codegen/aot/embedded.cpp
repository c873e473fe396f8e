// These files are part of the library, so that making another one needs no C compiler.
#include "compiler/codegen/aot/glue.h"

asm(".pushsection .rodata\n"
    ".balign 16\n"
    "arrayjit_glue:\n"
    ".incbin \"" JIT_GLUE_BITCODE
    "\"\n"
    "arrayjit_interface:\n"
    ".incbin \"" JIT_GLUE_INTERFACE
    "\"\n"
    "arrayjit_interface_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char arrayjit_glue, arrayjit_interface,
    arrayjit_interface_end;

namespace jit::codegen::aot {

std::string_view glue_bitcode() { return {&arrayjit_glue, &arrayjit_interface}; }

std::string_view interface_text() { return {&arrayjit_interface, &arrayjit_interface_end}; }

}  // namespace jit::codegen::aot
