#include <jit/profiler.h>

#include <unistd.h>

#include <algorithm>
#include <set>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "frontend/files/disk.h"
#include "runtime/profile.h"

namespace jit {
namespace {

using Json = nlohmann::json;
using runtime::Profile;

std::optional<double> billions_per_second(const std::optional<double>& amount, double seconds) {
  return amount && seconds > 0 ? std::optional(*amount / seconds * 1e-9) : std::nullopt;
}

std::string rate_text(const std::optional<double>& rate) {
  return rate ? fmt::format("{:.2f}", *rate) : "-";
}

/// "model.cpp:12, 13, main.cpp:7". A file's name cannot break the line, or steer a terminal.
std::string lines_text(const std::vector<std::string>& lines) {
  std::vector<std::string_view> parts;
  std::string_view last_file;
  for (std::string_view line : lines) {
    line.remove_prefix(line.rfind('/') + 1);
    const std::string_view file = line.substr(0, line.rfind(':') + 1);
    parts.push_back(std::exchange(last_file, file) == file ? line.substr(file.size()) : line);
  }
  std::string text = fmt::format("{}", fmt::join(parts, ", "));
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return text;
}

/// A GPU has a track of its own, beside those of the threads, whose numbers are all lower.
int track_of(const Profile::Span& span, const Profile::Row& row) {
  constexpr int first_gpu_track = 1 << 23;
  return row.place.is_gpu() ? first_gpu_track + row.place.index() : span.thread;
}

Json event_of(const Profile::Span& span, const Profile::Row& row) {
  Json details = {{"lines", row.lines}};
  if (row.is_counted) details.update({{"bytes", span.bytes}, {"flops", span.flops}});
  return {{"ph", "X"},
          {"name", row.name},
          {"cat", row.operation},
          {"ts", span.start.count() * 1e6},
          {"dur", span.time.count() * 1e6},
          {"args", std::move(details)}};
}

}  // namespace

std::optional<double> kernel_profile::gigabytes_per_second() const {
  return billions_per_second(bytes, seconds);
}

std::optional<double> kernel_profile::gigaflops_per_second() const {
  return billions_per_second(flops, seconds);
}

profiler::profiler() : profile_(std::make_unique<Profile>()) {}

profiler::~profiler() = default;

void profiler::stop() { profile_->stop(); }

std::vector<kernel_profile> profiler::kernels() const {
  std::vector<kernel_profile> kernels;
  for (const Profile::Row& row : profile_->rows()) {
    const auto if_counted = [&](double amount) {
      return row.is_counted ? std::optional(amount) : std::nullopt;
    };
    kernels.push_back({row.name, row.operation, row.lines, row.place, row.calls, row.time.count(),
                       if_counted(row.bytes), if_counted(row.flops)});
  }
  std::ranges::sort(kernels, std::greater(), &kernel_profile::seconds);
  return kernels;
}

std::string profiler::text() const {
  const std::vector<kernel_profile> rows = kernels();
  double total = 0;
  std::size_t name_width = std::string_view("kernel").size();
  std::size_t operation_width = std::string_view("run by").size();
  for (const kernel_profile& row : rows) {
    total += row.seconds;
    name_width = std::max(name_width, row.name.size());
    operation_width = std::max(operation_width, row.operation.size());
  }

  std::string text;
  const auto add_line = [&](const auto&... cells) {
    text +=
        fmt::format("{:>6} {:>10} {:>8} {:>10} {:>8} {:>8}  {:<{}}  {:<{}}  {:<7}  {}\n", cells...);
  };
  add_line("share", "total ms", "calls", "us a call", "GB/s", "GFLOP/s", "kernel", name_width,
           "run by", operation_width, "device", "lines");
  for (const kernel_profile& row : rows) {
    add_line(fmt::format("{:.1f}%", total > 0 ? 100 * row.seconds / total : 0),
             fmt::format("{:.3f}", row.seconds * 1e3), row.calls,
             fmt::format("{:.2f}", row.seconds * 1e6 / static_cast<double>(row.calls)),
             rate_text(row.gigabytes_per_second()), rate_text(row.gigaflops_per_second()), row.name,
             name_width, row.operation, operation_width, fmt::format("{}", row.place),
             lines_text(row.lines));
  }
  return text;
}

void profiler::write_chrome_trace(const std::filesystem::path& path, detail::here where) const {
  const runtime::Site site{"write_chrome_trace", where};
  const std::vector<Profile::Span> spans = profile_->spans();
  const std::vector<Profile::Row> rows = profile_->rows();

  // Events are written singly, because one tree of them all would take ten times the memory.
  std::string events;
  const int process = getpid();
  const auto add = [&](Json event, int track) {
    event.update({{"pid", process}, {"tid", track}});
    events += events.empty() ? "\n" : ",\n";
    events += event.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  std::set<int> tracks;
  for (const Profile::Span& span : spans) {
    const Profile::Row& row = rows[span.row];
    const int track = track_of(span, row);
    if (tracks.insert(track).second) {
      const Json name = {{"name", fmt::format("{}", row.place)}};
      add({{"ph", "M"}, {"name", "thread_name"}, {"args", name}}, track);
    }
    add(event_of(span, row), track);
  }
  std::int64_t calls = 0;
  for (const Profile::Row& row : rows) calls += row.calls;
  const Json notes = {{"calls left out", calls - std::ssize(spans)}};

  frontend::Replacement file(path, {site, path});
  file.append(fmt::format("{{\"otherData\":{},\"traceEvents\":[{}\n]}}\n", notes.dump(), events));
  file.commit();
}

}  // namespace jit
