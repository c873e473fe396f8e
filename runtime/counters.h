#pragma once

namespace jit::runtime {

void count_trace();
void count_compilation();
void count_disk_hit();

}  // namespace jit::runtime
