// A page, read back through the JSON that it carries.
#pragma once

#include <set>

#include <nlohmann/json.hpp>

#include "tests/frontend/file_fixtures.h"
#include "tests/support/catch.h"

namespace tests {

using Json = nlohmann::json;
using jit::stage;

/// As a browser does, this ends the data at the first closing tag.
inline Json data_in(const std::string& page) {
  const std::string opening = R"(<script id="data" type="application/json">)";
  const std::size_t start = page.find(opening) + opening.size();
  return Json::parse(page.substr(start, page.find("</script", start) - start));
}

inline Json data_of(const jit::lowered& lowered) {
  const Folder folder;
  lowered.write_html(folder / "model.html");
  return data_in(content_of(folder / "model.html"));
}

inline const Json& stage_of(const Json& data, stage which) {
  return data.at("stages").at(static_cast<int>(which));
}

inline const Json& node_at(const Json& data, int site) {
  return data.at("nodes").at(data.at("sites").at(site).at("node").get<int>());
}

/// The source lines that are linked to the lines of a stage which have `part` in them.
inline std::set<int> origins(const Json& data, stage which, const std::string& part) {
  std::set<int> found;
  const Json& text = stage_of(data, which);
  for (std::size_t i = 0; i < text["lines"].size(); ++i) {
    const int mark = text["marks"].at(i);
    if (mark < 0 || text["lines"][i].get<std::string>().find(part) == std::string::npos) continue;
    const Json& node = which == stage::graph       ? data["traced"].at(mark)
                       : which == stage::optimized ? data["nodes"].at(mark)
                                                   : node_at(data, mark);
    found.insert(node["place"].at(1).get<int>());
  }
  return found;
}

inline bool is_within(const Json& inner, const Json& outer) {
  const std::array<double, 4> a = inner["place"];
  const std::array<double, 4> b = outer["place"];
  return a[0] >= b[0] && a[1] >= b[1] && a[0] + a[2] <= b[0] + b[2] && a[1] + a[3] <= b[1] + b[3];
}

/// For each box whose title has `part` in it, the titles of the clusters around it in the picture.
inline Texts surroundings(const Json& data, const std::string& part) {
  Texts found;
  for (const Json& sheet : data["sheets"]) {
    for (const Json& box : sheet["boxes"]) {
      if (box["title"].get<std::string>().find(part) == std::string::npos) continue;
      std::string& path = found.emplace_back();
      for (const Json& cluster : sheet["clusters"]) {
        if (is_within(box, cluster)) path += "/" + cluster["title"].get<std::string>();
      }
    }
  }
  return found;
}

/// Checks that each site is drawn once, in its kernel, with an edge from each of its inputs.
inline void check_drawing(const Json& data) {
  std::multiset<int> drawn;
  std::set<int> kernels;
  for (const Json& sheet : data["sheets"]) {
    std::map<int, std::set<int>> inputs;
    for (const Json& edge : sheet["edges"]) {
      REQUIRE(edge["path"].size() % 6 == 4);
      inputs[edge["to"]].insert(sheet["boxes"].at(edge["from"].get<int>())["subject"].get<int>());
    }
    for (int i = 0; i < std::ssize(sheet["boxes"]); ++i) {
      const Json& box = sheet["boxes"][i];
      if (box["kind"] == "reference" || box["kind"] == "output") continue;
      const Json& site = data["sites"].at(*drawn.insert(box["subject"].get<int>()));
      int kernel = -1;
      for (const Json& cluster : sheet["clusters"]) {
        if (cluster["kind"] == "kernel" && is_within(box, cluster)) kernel = cluster["subject"];
      }
      REQUIRE(site["kernel"] == kernel);
      REQUIRE(inputs[i] == site["inputs"].get<std::set<int>>());
      if (kernel >= 0) kernels.insert(kernel);
    }
  }
  CHECK(kernels.size() == data["kernels"].size());
  std::set<int> regions;
  for (const Json& plan : data["plans"]) regions.insert(plan["region"].get<int>());
  for (int i = 0; i < std::ssize(data["sites"]); ++i) {
    const Json& site = data["sites"][i];
    const std::string title = node_at(data, i)["title"];
    const bool is_cluster = site["kernel"] == -1 && regions.contains(site["node"]);
    CAPTURE(title);
    if (!title.ends_with("parameter")) REQUIRE(drawn.count(i) == (is_cluster ? 0 : 1));
  }
}

}  // namespace tests
