#pragma once

#include <unistd.h>

#include <cstdio>
#include <functional>
#include <string>

namespace tests {

/// What `action` writes to `stream`.
inline std::string written_to(std::FILE* stream, const std::function<void()>& action) {
  struct Diversion {
    std::FILE* stream;
    std::FILE* file = std::tmpfile();
    int original = dup(fileno(stream));

    ~Diversion() {
      std::fflush(stream);
      dup2(original, fileno(stream));
      ::close(original);
      if (file != nullptr) std::fclose(file);
    }
  };
  const Diversion diversion{stream};
  if (diversion.file == nullptr) return "there is no temporary file to print to";
  const int descriptor = fileno(diversion.file);
  std::fflush(stream);
  dup2(descriptor, fileno(stream));
  action();
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(pread(descriptor, text.data(), text.size(), 0), 0));
  return text;
}

}  // namespace tests
