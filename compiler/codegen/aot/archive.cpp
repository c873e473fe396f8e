#include "compiler/codegen/aot/archive.h"

#include <fmt/format.h>
#include <jit/error.h>
#include <llvm/Object/ArchiveWriter.h>

namespace jit::codegen::aot {
namespace {

void require_written(const std::filesystem::path& path, llvm::Error outcome) {
  if (!outcome) return;
  throw io_error(fmt::format("aot_library: cannot write {:?}: {}", path.string(),
                             llvm::errorToErrorCode(std::move(outcome)).message()));
}

}  // namespace

void write_archive(const std::filesystem::path& path, const std::vector<Member>& members) {
  std::vector<llvm::NewArchiveMember> entries;
  for (const auto& [name, object] : members)
    entries.emplace_back(llvm::MemoryBufferRef(object, name));
  const std::unique_ptr<llvm::MemoryBuffer> archive = llvm::cantFail(llvm::writeArchiveToBuffer(
      entries, llvm::SymtabWritingMode::NormalSymtab, llvm::object::Archive::K_GNU, true, false));
  write_text(path, archive->getBuffer());
}

void write_text(const std::filesystem::path& path, std::string_view text) {
  require_written(path, llvm::writeToOutput(path.string(), [&](llvm::raw_ostream& out) {
                    auto& file = static_cast<llvm::raw_fd_ostream&>(out);
                    file << text;
                    file.flush();
                    // A stream that is destroyed with an error ends the process.
                    const std::error_code problem = file.error();
                    file.clear_error();
                    return llvm::errorCodeToError(problem);
                  }));
}

}  // namespace jit::codegen::aot
