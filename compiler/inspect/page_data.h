#pragma once

#include <span>
#include <string>
#include <string_view>

#include "compiler/compile.h"

namespace jit::inspect {

/// All that a page shows, as JSON in valid UTF-8. `web/model.js` describes it.
std::string page_data(const compiler::Lowered& lowered, std::string_view title,
                      std::span<const std::int64_t> sizes);

}  // namespace jit::inspect
