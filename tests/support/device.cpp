#include "tests/support/device.h"

#include <memory>

#include <jit/settings.h>

namespace tests {
namespace {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): without its device a run must not start
const auto scope =
    tested_device().is_gpu() ? std::make_unique<jit::device_scope>(tested_device()) : nullptr;

}  // namespace
}  // namespace tests
