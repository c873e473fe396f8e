// Graphviz runs as a program. Its library would cost every process time and memory before `main`,
// keeps global state, and ends the process on some of its errors.
#include "compiler/inspect/layout.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <sstream>
#include <system_error>

#include <nlohmann/json.hpp>

namespace jit::inspect {
namespace {

constexpr double pixels_in_an_inch = 72;

[[noreturn]] void fail(std::string_view problem) {
  throw io_error(fmt::format("cannot draw the graph: {}", problem));
}

/// A file in memory. Unlike a pipe it never fills, so neither process waits for the other.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content = "")
      : file_(fdopen(memfd_create("arrayjit-dot", MFD_CLOEXEC), "w+"), &std::fclose) {
    if (!file_ || std::fwrite(content.data(), 1, content.size(), file_.get()) != content.size() ||
        std::fseek(file_.get(), 0, SEEK_SET) != 0)
      fail(std::generic_category().message(errno));
  }

  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }

  [[nodiscard]] std::string content() const {
    std::string bytes(lseek(descriptor(), 0, SEEK_END), '\0');
    if (pread(descriptor(), bytes.data(), bytes.size(), 0) != std::ssize(bytes))
      fail(std::generic_category().message(errno));
    return bytes;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

std::string run_dot(std::string_view graphs) {
  const std::array<MemoryFile, 3> streams{MemoryFile(graphs), MemoryFile(), MemoryFile()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < std::ssize(streams); ++i)
    posix_spawn_file_actions_adddup2(&actions, streams.at(i).descriptor(), i);
  std::array<std::string, 3> words{"dot", "-Tjson0", "-y"};
  const std::array<char*, 4> command{words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t child = 0;
  const int problem = posix_spawnp(&child, command[0], &actions, nullptr, command.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (problem != 0) {
    fail(
        fmt::format("Graphviz's `dot` did not start ({}); install the package graphviz, and have "
                    "`dot` on PATH",
                    std::generic_category().message(problem)));
  }
  int status = 0;  // stays so in a program that ignores SIGCHLD, whose children leave none
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (status != 0) fail(fmt::format("Graphviz's `dot` failed: {:.500}", streams[2].content()));
  return streams[1].content();
}

void add_members(const Diagram& diagram, int cluster, std::string& text) {
  for (int i = 0; i < std::ssize(diagram.clusters); ++i) {
    const auto& [parent, title] = diagram.clusters[i];
    if (parent != cluster) continue;
    text += fmt::format(
        "subgraph cluster{} {{ label=<<table border=\"0\" fixedsize=\"true\" width=\"{:.0f}\" "
        "height=\"{:.0f}\"><tr><td></td></tr></table>>\n",
        i, title.width, title.height);
    add_members(diagram, i, text);
    text += "}\n";
  }
  for (int i = 0; i < std::ssize(diagram.boxes); ++i) {
    const auto& [parent, place] = diagram.boxes[i];
    if (parent != cluster) continue;
    text += fmt::format("box{} [width={:.3f}, height={:.3f}]\n", i, place.width / pixels_in_an_inch,
                        place.height / pixels_in_an_inch);
  }
}

std::string dot_text(const Diagram& diagram) {
  std::string text =
      "digraph {\n"
      "graph [nodesep=0.2, ranksep=0.3, labeljust=l]\n"
      "node [shape=box, fixedsize=true, label=\"\"]\n"
      "edge [arrowsize=0.55]\n";
  add_members(diagram, none, text);
  for (std::size_t i = 0; i < diagram.edges.size(); ++i) {
    const Diagram::Edge& edge = diagram.edges[i];
    const int cluster = diagram.boxes[edge.from].cluster;
    const bool is_inside = cluster != none && cluster == diagram.boxes[edge.to].cluster;
    text += fmt::format("box{} -> box{} [id={}, weight={}]\n", edge.from, edge.to, i,
                        is_inside ? 4 : 1);
  }
  return text + "}\n";
}

/// The numbers in a text such as "e,76,111.9 76,76.3" or "box7".
std::vector<double> numbers_in(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == ',' || (c >= 'a' && c <= 'z'); }, ' ');
  std::istringstream words(text);
  words.imbue(std::locale::classic());
  return {std::istream_iterator<double>(words), std::istream_iterator<double>()};
}

std::size_t index_in(const std::string& name) {
  return static_cast<std::size_t>(numbers_in(name).at(0));
}

Diagram::Rectangle rectangle_of(const nlohmann::json& object) {
  const std::vector<double> corners = numbers_in(object.at("bb"));
  const auto [top, bottom] = std::minmax(corners.at(1), corners.at(3));
  return {corners[0], top, corners[2] - corners[0], bottom - top};
}

void read_places(const nlohmann::json& laid, Diagram& diagram) {
  diagram.place = rectangle_of(laid);
  for (const nlohmann::json& object : laid.value("objects", nlohmann::json::array())) {
    const std::string name = object.at("name");
    if (name.starts_with("cluster")) {
      diagram.clusters.at(index_in(name)).place = rectangle_of(object);
      continue;
    }
    Diagram::Rectangle& place = diagram.boxes.at(index_in(name)).place;
    const std::vector<double> centre = numbers_in(object.at("pos"));
    place.x = centre.at(0) - (place.width / 2);
    place.y = centre.at(1) - (place.height / 2);
  }
  for (const nlohmann::json& edge : laid.value("edges", nlohmann::json::array())) {
    std::vector<double>& path = diagram.edges.at(index_in(edge.at("id"))).path;
    path = numbers_in(edge.value("pos", ""));  // an edge that could not be routed has none
    if (!path.empty()) std::ranges::rotate(path, path.begin() + 2);  // the tip came first
  }
}

}  // namespace

void lay_out(std::span<Diagram> diagrams) {
  std::string graphs;
  for (const Diagram& diagram : diagrams) graphs += dot_text(diagram);
  std::istringstream answers(run_dot(graphs));
  try {
    for (Diagram& diagram : diagrams) {
      nlohmann::json laid;
      answers >> laid;
      read_places(laid, diagram);
    }
  } catch (const nlohmann::json::exception& problem) {
    fail(fmt::format("Graphviz's `dot` gave no layout: {}", problem.what()));
  }
}

}  // namespace jit::inspect
