#include "frontend/files/subject.h"

#include <cerrno>
#include <system_error>

namespace jit::frontend {
namespace {

std::string escaped(std::string_view text) { return fmt::format("{:?}", text); }

}  // namespace

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 200;
  return escaped(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

Subject::Subject(const runtime::Site& site, const std::filesystem::path& path)
    : site_(site), name_(escaped(path.native())) {
  if (path.native().find('\0') != std::string::npos) fail("a path cannot hold a NUL character");
}

Subject Subject::member(std::string_view name) const {
  Subject inner = *this;
  inner.name_ += ", array " + excerpt(name);
  return inner;
}

void Subject::fail_to(std::string_view action) const {
  fail("cannot {}: {}", action, std::generic_category().message(errno));
}

}  // namespace jit::frontend
