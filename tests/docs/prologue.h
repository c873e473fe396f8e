// What the tests that are made from the pages start with.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <regex>

#include <jit/jit.h>

#include "tests/support/catch.h"

using jit::array, jit::asarray, jit::slice, jit::none;
using namespace std::complex_literals;

template <class T>
std::string printed(const T& value) {
  return std::regex_replace(fmt::format("{}", value), std::regex("\\s+"), " ");
}

/// Examples may write files.
class InScratchFolder {
 public:
  InScratchFolder() {
    std::filesystem::create_directories(own_);
    std::filesystem::current_path(own_);
  }
  InScratchFolder(const InScratchFolder&) = delete;
  InScratchFolder& operator=(const InScratchFolder&) = delete;
  ~InScratchFolder() {
    std::error_code ignored;
    std::filesystem::current_path(outer_, ignored);
    std::filesystem::remove_all(own_, ignored);
  }

 private:
  std::filesystem::path outer_ = std::filesystem::current_path();
  std::filesystem::path own_ =
      std::filesystem::temp_directory_path() / ("arrayjit-docs-" + std::to_string(getpid()));
};
