#pragma once

namespace jit::runtime {

void count_trace();
void count_compilation();

}  // namespace jit::runtime
