// safetensors: the length of a JSON header, the header, and the elements of one array after
// another.
#pragma once

#include "frontend/files/elements.h"

namespace jit::frontend {

/// Checks that the entries cover the data exactly before it allocates any array.
NamedTensors read_safetensors(const InputFile& file);

void write_safetensors(const std::filesystem::path& path, const NamedTensors& named,
                       const Subject& subject);

}  // namespace jit::frontend
