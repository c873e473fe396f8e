#pragma once

#include <filesystem>

#include "model.h"

namespace gpt2 {

/// The model in a folder's `config.json` and `model.safetensors`, in float32.
Model load_model(const std::filesystem::path& folder);

}  // namespace gpt2
