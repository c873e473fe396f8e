// What the page that `write_html` makes says of a program.
#include <sys/stat.h>

#include "compiler/inspect/page.h"
#include "compiler/ir/builder.h"
#include "tests/frontend/page_fixtures.h"
#include "tests/support/primitive_cases.h"

namespace tests {
namespace {

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

/// The page of one `exp`, at a line of a file.
std::string page_at(const std::string& path, std::uint32_t line, const std::string& title = "") {
  ir::Location location;
  location.file = path.c_str();
  location.line = line;
  const ir::Graph graph =
      ir::build_graph({{float32, {4}}}, location, [](ir::Builder& builder, const ir::Values& x) {
        return ir::Values{builder.add(ir::Op::exp, x)};
      });
  return jit::inspect::to_html({graph, jit::compiler::host_target()}, title);
}

Json file_at(const std::string& path, std::uint32_t line) {
  return data_in(page_at(path, line)).at("files").at(0);
}

array zero_floats(const jit::shape& sizes) { return jit::zeros(sizes, float32); }

/// LLVM IR without its metadata, which is numbered differently with line tables.
Texts code_in(const Texts& lines) {
  Texts code;
  for (const std::string& line : lines) {
    if (!line.empty() && line[0] != '!') code.push_back(line.substr(0, line.find(" !")));
  }
  return code;
}

Texts lines_of(const std::string& text) {
  Texts lines;
  std::istringstream stream(text.substr(0, text.find_last_not_of('\n') + 1));
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

constexpr int product_line = __LINE__ + 2;
array model(const array& x, const array& w) {
  const array product = jit::matmul(x, w);
  const array root = jit::sqrt(product);
  return root / root.max(0);
}

TEST_CASE("a page shows the real code, each line linked to its source", "[page][cpu]") {
  using Root = std::pair<jit::target, std::string>;
  const auto [target, root] = GENERATE(Root{jit::target::cpu("x86-64-v3"), "vsqrtp"},
                                       Root{jit::target::cpu("aarch64"), "fsqrt"},
                                       Root{jit::target::cuda("sm_90"), "sqrt.rn"});
  CAPTURE(target.name());
  const jit::lowered lowered =
      jit::function(model).lower_for(target, zero_floats({4096, 4}), zero_floats({4, 16}));
  const Json data = data_of(lowered);
  CHECK(data["title"] == "model");
  CHECK(std::ssize(data["kernels"]) == lowered.kernel_count());
  check_drawing(data);

  for (const stage which :
       {stage::graph, stage::optimized, stage::fused, stage::mlir, stage::assembly})
    CHECK(stage_of(data, which)["lines"].get<Texts>() == lines_of(lowered.text(which)));
  CHECK(code_in(stage_of(data, stage::llvm)["lines"]) ==
        code_in(lines_of(lowered.text(stage::llvm))));

  const std::set root_line{product_line + 1};
  CHECK(origins(data, stage::graph, "= matmul") == std::set{product_line});
  CHECK(origins(data, stage::graph, "= sqrt") == root_line);
  CHECK(origins(data, stage::optimized, "= sqrt") == root_line);
  CHECK(origins(data, stage::fused, "= sqrt") == root_line);
  CHECK(origins(data, stage::mlir, "math.sqrt") == root_line);
  CHECK(origins(data, stage::mlir, "math.fma") == std::set{product_line});
  CHECK(origins(data, stage::llvm, "@llvm.sqrt") == root_line);
  CHECK(origins(data, stage::assembly, root) == root_line);
  CHECK(origins(data, stage::assembly, "div").contains(product_line + 2));

  const std::map<int, std::string> source = data["files"].at(0)["lines"];
  CHECK(source.at(product_line) == "  const array product = jit::matmul(x, w);");
  CHECK_FALSE(source.contains(1));
}

TEST_CASE("a page gives the reason against each reader", "[page][cpu]") {
  const jit::function f([](const array& x, const array& w) {
    const array y = jit::exp(x);
    return std::pair{y + y.T(), jit::matmul(y, w)};
  });
  const Json data = data_of(f.lower(zero_floats({64, 64}), zero_floats({64, 32})));
  Texts causes;
  for (const Json& refusal : data["refusals"]) {
    CHECK(data["nodes"][refusal["value"].get<int>()]["title"] == "%2 exp");
    CHECK(refusal["root"] == "too costly to recompute");
    const std::string reader = data["nodes"][refusal["reader"].get<int>()]["title"];
    causes.push_back(reader + ": " + refusal["cause"].get<std::string>());
  }
  CHECK(causes == Texts{"%4 add: read at other indices than it is made at",
                        "%5 matmul: read by a loop of another shape"});
}

TEST_CASE("a recomputed node is drawn in each of its kernels", "[page][cpu]") {
  const jit::function f([](const array& x) {
    const array y = -x;
    return std::pair(jit::cumsum(y, 0), y.sum(1));
  });
  const Json data = data_of(f.lower(zero_floats({64, 32})));
  check_drawing(data);
  CHECK(surroundings(data, "negate ×2") == Texts{"/kernel 0", "/kernel 1"});
}

TEST_CASE("a page draws the kernels of loops and branches inside them", "[page][cpu]") {
  const jit::function f([](const array& start, const array& xs) {
    const auto step = [](const array& h, const array& x) {
      const array next =
          jit::cond(x.sum() > 0, [&] { return jit::sqrt(h); }, [&] { return jit::floor(h * x); });
      jit::debug::print("{}", next);
      return std::pair(next, next.max());
    };
    return jit::scan(step, start, xs);
  });
  for (const jit::target& target : {jit::target::cpu(), jit::target::cuda("sm_80")}) {
    const Json data = data_of(f.lower_for(target, zero_floats({100}), zero_floats({7, 100})));
    check_drawing(data);
    CHECK(data["plans"].size() == 4);
    CHECK(mentions(surroundings(data, "sqrt").at(0), {"/scan/cond/branch ", "/kernel "}));
    CHECK(surroundings(data, "print") == Texts{"/scan"});
  }
}

TEST_CASE("a library's product, a sort and a check have their nodes", "[page][cpu]") {
  const jit::function f(
      [](const array& x, const array& i) { return jit::sort(jit::matmul(x, x.T())(i), 1); });
  const Json data = data_of(
      f.lower_for(jit::target::cuda("sm_90"), zero_floats({512, 64}), jit::zeros({3}, int32)));
  check_drawing(data);
  const std::string product = surroundings(data, "matmul").at(0);
  CHECK(data["kernels"].at(std::stoi(product.substr(product.find(' '))))["facts"] == "cuBLAS");
  CHECK(surroundings(data, "transpose") == Texts{product});
  CHECK(origins(data, stage::fused, "cublas").size() == 1);
  CHECK(origins(data, stage::fused, "check b").size() == 1);
}

constexpr int mask_line = __LINE__ + 2;
std::pair<array, array> positives(const array& x) {
  const array kept = x(x > 0);
  return {kept, x.max()};
}

TEST_CASE("a page shows what is required of sizes, and what is delivered", "[page][cpu]") {
  const jit::function f(positives, {jit::spec(float32, {"n"})});
  for (const jit::target& target : {jit::target::cpu(), jit::target::cuda("sm_90")}) {
    const Json data = data_of(f.lower_for(target, zero_floats({5})));
    check_drawing(data);
    CHECK(origins(data, stage::fused, "require n - 1 >= 0 \"max: ") == std::set{mask_line + 1});
    CHECK(origins(data, stage::fused, "recompute b") == std::set{mask_line});
    CHECK(origins(data, stage::fused, " as output 0, with its shape in b") == std::set{mask_line});
    CHECK(surroundings(data, "deliver") == Texts{"/recompute"});
  }
}

TEST_CASE("every primitive that is not elementwise can be drawn", "[page][cpu]") {
  for (const std::vector<PrimitiveCase>& rows : {structural_cases(), region_cases()}) {
    Sketch sketch(Shapes::symbolic);
    const Dim n = sketch.size(5);
    Values outputs;
    for (const PrimitiveCase& row : rows) outputs.push_back(row.build(sketch, row.dtypes[0], n));
    check_drawing(
        data_in(jit::inspect::to_html({sketch.finish(outputs).graph, host_target()}, "")));
  }
}

TEST_CASE("a page's memory plan is the program's", "[page][cpu]") {
  const auto f = [](const array& x) {
    return jit::cumsum(jit::cumsum(jit::cumsum(jit::cumsum(x, 0), 1), 0), 1);
  };
  const jit::lowered lowered = jit::function(f).lower(zero_floats({64, 32}));
  const Json plan = data_of(lowered)["plans"].at(0);
  CHECK(plan["workspace"] == lowered.workspace_bytes());
  std::vector<std::tuple<int, int, Json>> temporaries;
  for (const Json& buffer : plan["buffers"]) {
    if (buffer["kind"] != "workspace") continue;
    CHECK(mentions(buffer["reason"], {"a running total"}));
    temporaries.emplace_back(buffer["offset"], buffer["bytes"], buffer["lifetime"]);
  }
  CHECK(temporaries ==
        decltype(temporaries){{0, 8192, {0, 1}}, {8192, 8192, {1, 2}}, {0, 8192, {2, 3}}});

  const jit::function dynamic(f, {jit::spec(float32, {"rows", 32})});
  const Json data = data_of(dynamic.lower(zero_floats({5, 32})));
  CHECK(data["sizes"] == Json::parse(R"([["rows", 5]])"));
  CHECK(data["plans"][0]["buffers"][0]["bytes"] ==
        Json::parse(R"({"text": "128*rows", "constant": 0, "terms": [[128, "rows"]]})"));
}

TEST_CASE("a graph of 2,000 nodes is cut into sheets, and loses nothing", "[page][cpu]") {
  const jit::function f([](const array& x) {
    Arrays kept{x};
    for (int i = 0; i < 400; ++i) kept.push_back(jit::cumsum(jit::abs(kept.back())));
    array total = x;
    for (; !kept.empty(); kept.pop_back()) total = jit::cumsum(-total + kept.back());
    return total;
  });
  const Json data = data_of(f.lower(zero_floats({8})));
  CHECK(data["nodes"].size() > 2000);
  check_drawing(data);
  for (const Json& sheet : data["sheets"]) CHECK(sheet["boxes"].size() < 200);

  // Equal kernels share a function, so each site has to lead to one that has code.
  const std::set<int> with_code = stage_of(data, stage::mlir)["marks"];
  for (int i = 0; i < std::ssize(data["sites"]); ++i) {
    const int twin = data["sites"][i]["twin"];
    if (data["sites"][i]["kernel"] == -1 || with_code.contains(i)) continue;
    REQUIRE((twin >= 0 && with_code.contains(twin)));
  }
}

TEST_CASE("a function that computes nothing has a page", "[page][cpu]") {
  const Json data =
      data_of(jit::function([](const array& x) { return x; }).lower(zero_floats({3})));
  CHECK(data["kernels"].empty());
  CHECK(surroundings(data, "output 0") == Texts{""});
  CHECK(data_of(jit::function([] {}).lower())["sheets"].empty());
}

TEST_CASE("names and source text stay text, and a page loads nothing", "[page][cpu]") {
  const std::string odd = R"(</script><!--<script>alert("&amp;{0}\N")]]> é)";
  const Folder folder;
  const std::string path = folder.with(odd + "\n", "<b onclick='x'>\"&.cpp");
  const std::string page = page_at(path, 1, odd);
  const Json data = data_in(page);
  CHECK(data["title"] == odd);
  CHECK(data["files"][0]["path"] == path);
  CHECK(data["files"][0]["lines"][0][1] == odd);
  CHECK(occurrences(page, "<script") == 2);
  CHECK(occurrences(page, "</script") == 2);
  CHECK(mentions(page, {"default-src 'none'"}));
  for (const char* part :
       {"<b ", "<!--", "innerHTML", " src=", "href", "url(", "@import", "fetch("})
    CHECK_FALSE(mentions(page, {part}));
}

TEST_CASE("a page takes source files as they come", "[page][cpu]") {
  const Folder folder;
  const Json clean = file_at(folder.with("one\n\ntwo\n"), 3);
  CHECK(clean["lines"] == Json::parse(R"([[1, "one"], [2, ""], [3, "two"]])"));
  CHECK(clean["problem"].get<std::string>().empty());
  CHECK(file_at(folder.with("\xEF\xBB\xBFone\r\n\r\ntwo"), 3) == clean);
  CHECK(file_at(folder.with("caf\xE9 au lait"), 1)["lines"][0][1] == "caf\uFFFD au lait");
  CHECK(file_at(folder.with(std::string(1 << 20, 'x')), 1)["lines"][0][1] ==
        std::string(2000, 'x') + "…");
  CHECK(mentions(file_at(folder.with("one\n"), 9)["problem"], {"shorter"}));

  const Json missing = file_at(folder / "caf\xE9.cpp", 7);
  CHECK(mentions(missing["problem"], {"No such file"}));
  CHECK(missing["lines"] == Json::parse(R"([[7, ""]])"));
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  CHECK_FALSE(file_at(folder / "pipe", 7)["problem"].get<std::string>().empty());
}

/// Sets `PATH` to one folder, for as long as it lasts.
class OnlyProgramsIn {
 public:
  explicit OnlyProgramsIn(const fs::path& folder) { setenv("PATH", folder.c_str(), 1); }
  OnlyProgramsIn(const OnlyProgramsIn&) = delete;
  OnlyProgramsIn& operator=(const OnlyProgramsIn&) = delete;
  ~OnlyProgramsIn() { setenv("PATH", before_.c_str(), 1); }

 private:
  std::string before_ = std::getenv("PATH");
};

TEST_CASE("a page that cannot be made leaves the old one", "[page][cpu]") {
  const Folder folder;
  const fs::path page = folder.with("the old page", "page.html");
  const jit::lowered lowered =
      jit::function([](const array& x) { return -x; }).lower(zero_floats({3}));
  CHECK(throws<jit::io_error>([&] { lowered.write_html(folder / "absent/page.html"); },
                              {"write_html", "absent/page.html", "No such file"}));

  const OnlyProgramsIn programs(page.parent_path());
  const auto write = [&] { lowered.write_html(page); };
  CHECK(throws<jit::io_error>(write, {"`dot` did not start", "install the package graphviz"}));
  fs::permissions(folder.with("#!/bin/sh\necho out of order >&2; exit 1\n", "dot"),
                  fs::perms::owner_all);
  CHECK(throws<jit::io_error>(write, {"`dot` failed: out of order"}));
  fs::permissions(folder.with("#!/bin/sh\necho digraph\n", "dot"), fs::perms::owner_all);
  CHECK(throws<jit::io_error>(write, {"`dot` gave no layout"}));
  CHECK(content_of(page) == "the old page");
  CHECK(folder.file_count() == 2);
}

}  // namespace
}  // namespace tests
