// Arrays in files: .npy, .npz and safetensors. A file's content, not its name, says how it is read.
// A save that fails leaves the old file whole.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include <jit/array.h>

namespace jit {

/// How the arrays of a .npz file are kept.
enum class compression : std::uint8_t { stored, deflated };

/// The array in a .npy file.
array load(const std::filesystem::path& path, detail::here where = detail::here::current());

/// Every array in a .npz or safetensors file.
std::map<std::string, array> load_named(const std::filesystem::path& path,
                                        detail::here where = detail::here::current());

/// Writes a .npy file, at exactly this path.
void save(const std::filesystem::path& path, const array& x,
          detail::here where = detail::here::current());

/// Writes a .npz or safetensors file, as the path's extension says.
void save_named(const std::filesystem::path& path, const std::map<std::string, array>& named,
                compression method = compression::stored,
                detail::here where = detail::here::current());

/// Writes a .npz file, whatever the path's extension.
void savez(const std::filesystem::path& path, const std::map<std::string, array>& named,
           detail::here where = detail::here::current());

/// Writes a compressed .npz file, whatever the path's extension.
void savez_compressed(const std::filesystem::path& path, const std::map<std::string, array>& named,
                      detail::here where = detail::here::current());

}  // namespace jit
