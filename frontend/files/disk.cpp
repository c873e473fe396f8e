#include "frontend/files/disk.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <tuple>

namespace jit::frontend {
namespace {

namespace fs = std::filesystem;

void require_regular(const struct stat& status, const Subject& subject) {
  if (S_ISREG(status.st_mode)) return;
  subject.fail("it is {}; name a regular file",
               S_ISDIR(status.st_mode) ? "a directory" : "a device, pipe or socket");
}

/// The file at `path`, if there is one, which must be one that may be overwritten. A rename alone
/// would replace a device or a read-only file.
std::optional<struct stat> replaceable_file(const fs::path& path, const Subject& subject) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT) subject.fail_to("write it");
    return std::nullopt;
  }
  require_regular(status, subject);
  if (faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) subject.fail_to("write it");
  return status;
}

/// Where a chain of symbolic links ends, even if nothing is there yet.
fs::path through_links(fs::path path) {
  constexpr int longest_chain = 40;  // the kernel's limit, so `stat` has refused any longer one
  for (int link = 0; link < longest_chain; ++link) {
    std::error_code is_no_link;
    const fs::path next = fs::read_symlink(path, is_no_link);
    if (is_no_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

fs::path folder_of(const fs::path& path) { return path.parent_path() / "."; }

}  // namespace

InputFile::InputFile(const fs::path& path, const runtime::Site& site)
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    : subject_(site, path), descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (!descriptor_ || fstat(descriptor_.get(), &status) != 0) subject_.fail_to("open it");
  require_regular(status, subject_);
  size_ = status.st_size;
}

Descriptor InputFile::duplicate() const {
  Descriptor copy(fcntl(descriptor_.get(), F_DUPFD_CLOEXEC, 0));
  if (!copy) subject_.fail_to("open it");
  return copy;
}

void InputFile::read_at(std::uint64_t offset, void* target, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pread(descriptor_.get(), static_cast<char*>(target) + done, bytes - done, offset + done));
    if (count < 0) subject_.fail_to("read it");
    if (count == 0) subject_.fail("it was truncated while it was being read");
    done += count;
  }
}

Replacement::Replacement(const fs::path& path, Subject subject)
    : subject_(std::move(subject)), old_(replaceable_file(path, subject_)) {
  target_ = through_links(path);
  std::random_device entropy;
  temporary_ = folder_of(target_) / fmt::format(".arrayjit-{:08x}{:08x}.tmp", entropy(), entropy());
  // mkstemp would ignore the umask. What replaces a file is private until it gets that file's mode.
  descriptor_ = Descriptor(
      open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old_ ? 0600 : 0666));
  if (!descriptor_) subject_.fail_to("create a file in its folder");
}

Replacement::~Replacement() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Replacement::write_at(std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pwrite(descriptor_.get(), bytes.data(), bytes.size(), offset));
    if (count < 0) subject_.fail_to("write it");
    bytes.remove_prefix(count);
    offset += count;
  }
  size_ = std::max(size_, offset);
}

void Replacement::commit() {
  const int file = descriptor_.get();
  if (old_) {
    // Only root may keep the owner, only a member the group, and some file systems have no modes.
    std::ignore = fchown(file, old_->st_uid, -1);
    std::ignore = fchown(file, -1, old_->st_gid);
    std::ignore = fchmod(file, old_->st_mode & ACCESSPERMS);
  }
  if (fsync(file) != 0 || close(descriptor_.release()) != 0) subject_.fail_to("write it");
  if (rename(temporary_.c_str(), target_.c_str()) != 0) subject_.fail_to("replace it");
  temporary_.clear();

  // This makes the new name survive a power cut. The old file is gone, so it is too late to fail.
  const Descriptor folder(open(folder_of(target_).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder) fsync(folder.get());
}

}  // namespace jit::frontend
