#include "download.h"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>

#include <curl/curl.h>
#include <fmt/format.h>

namespace gpt2 {
namespace {

namespace fs = std::filesystem;

void fetch(const std::string& url, const fs::path& path) {
  const fs::path partial = fmt::format("{}.{}.part", path.string(), getpid());
  std::FILE* file = std::fopen(partial.c_str(), "wb");
  if (file == nullptr) throw fmt::system_error(errno, "cannot write {}", partial.string());

  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  std::array<char, CURL_ERROR_SIZE> problem{};
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, file);
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, problem.data());
  curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, 60L);
  const CURLcode outcome = curl_easy_perform(curl.get());
  if (std::fclose(file) != 0 || outcome != CURLE_OK) {
    fs::remove(partial);
    throw std::runtime_error(
        fmt::format("cannot download {}: {}; or name a folder with --model", url,
                    outcome != CURLE_OK ? problem.data() : "it could not be saved"));
  }
  fs::rename(partial, path);
}

}  // namespace

void download(const std::string& server, const fs::path& folder) {
  fs::create_directories(folder);
  for (const char* name : {"config.json", "vocab.json", "merges.txt", "model.safetensors"}) {
    if (fs::exists(folder / name)) continue;
    fmt::print(stderr, "Downloading {} to {}\n", name, folder.string());
    fetch(fmt::format("{}/openai-community/gpt2/resolve/main/{}", server, name), folder / name);
  }
}

}  // namespace gpt2
