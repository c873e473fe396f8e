#include <jit/lowered.h>

#include "compiler/compile.h"
#include "compiler/inspect/page.h"
#include "compiler/ir/sizes.h"
#include "frontend/files/disk.h"

namespace jit {

static_assert(static_cast<int>(stage::assembly) == static_cast<int>(compiler::Stage::assembly));

std::string lowered::text(stage which) const {
  return stages_->text(static_cast<compiler::Stage>(which));
}

int lowered::kernel_count() const { return stages_->program.kernel_count(); }

std::int64_t lowered::workspace_bytes() const {
  return ir::evaluate(stages_->program.workspace_bytes, sizes_);
}

void lowered::write_html(const std::filesystem::path& path) const {
  // A path that cannot be written is refused before the page is made, which can take seconds.
  frontend::Replacement file(path, {{"write_html", {}}, path});
  file.append(inspect::to_html(*stages_, path.stem().string(), sizes_));
  file.commit();
}

}  // namespace jit
