#pragma once

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tests {

/// Sets a variable of the environment, or unsets it if given null, until the end of the scope.
class Setting {
 public:
  Setting(const char* name, const char* value) : name_(name) {
    if (const char* outer = std::getenv(name)) outer_ = outer;
    set(value);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { set(outer_ ? outer_->c_str() : nullptr); }

 private:
  void set(const char* value) const {
    if (value != nullptr) {
      setenv(name_, value, 1);
    } else {
      unsetenv(name_);
    }
  }

  const char* name_;
  std::optional<std::string> outer_;
};

/// An empty disk cache, in place of the one that the suite shares.
class CacheFolder {
 public:
  CacheFolder() = default;
  CacheFolder(const CacheFolder&) = delete;
  CacheFolder& operator=(const CacheFolder&) = delete;
  ~CacheFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  [[nodiscard]] std::vector<std::filesystem::path> entries() const {
    std::vector<std::filesystem::path> found;
    for (const auto& file : std::filesystem::directory_iterator(own)) {
      if (file.path().extension() == ".code") found.push_back(file.path());
    }
    return found;
  }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("arrayjit-cache-" + std::to_string(getpid()));
  const std::filesystem::path own = path / ("user-" + std::to_string(geteuid()));

 private:
  Setting folder_{"JIT_CACHE_DIR", path.c_str()};
  Setting size_{"JIT_CACHE_SIZE", nullptr};
};

}  // namespace tests
