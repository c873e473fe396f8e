#pragma once

#include <filesystem>
#include <string>

namespace gpt2 {

/// Fetches into `folder` those files of `openai-community/gpt2` that it lacks, from a server such
/// as https://huggingface.co. A file is there only once it is whole.
void download(const std::string& server, const std::filesystem::path& folder);

}  // namespace gpt2
