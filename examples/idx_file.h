#pragma once

#include <filesystem>

#include <jit/jit.h>

/// Reads an IDX file of unsigned bytes, the format of the MNIST family, gzipped or not.
jit::array read_idx(const std::filesystem::path& path);
