// NumPy's .npz: a zip archive with a member NAME.npy for each array.
#pragma once

#include <jit/files.h>

#include "frontend/files/elements.h"

namespace jit::frontend {

inline constexpr std::string_view zip_magic = "PK\3\4";
inline constexpr std::string_view empty_zip_magic = "PK\5\6";

/// Checks every member's header before it allocates any array.
NamedTensors read_npz(const InputFile& file);

void write_npz(const std::filesystem::path& path, const NamedTensors& named, compression method,
               const Subject& subject);

}  // namespace jit::frontend
