// The text form: that it reads back exactly, and what it says about a text that is wrong.
#include <algorithm>

#include "compiler/ir/literals.h"
#include "compiler/ir/parser.h"
#include "compiler/ir/text.h"
#include "compiler/passes/pipeline.h"
#include "compiler/transforms/vjp.h"
#include "compiler/transforms/vmap.h"
#include "tests/support/catch.h"
#include "tests/support/primitive_cases.h"
#include "tests/support/text.h"

namespace tests {
namespace {

using ir::Scalar;
using jit::stage;

/// As version 1 wrote it, with every kind of attribute and region. It must always parse.
const std::string stored_sample =
#include "tests/compiler/version1.jit.inc"
    ;

std::string repeated(std::string_view piece, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += piece;
  return text;
}

template <class Error = jit::io_error>
Verdict text_is_refused(const std::string& text, const Texts& parts) {
  return throws<Error>([&] { graph_of(text); }, parts);
}

/// For nodes that start on line 2.
template <class Error = jit::io_error>
Verdict are_refused(const std::string& nodes, const Texts& parts) {
  return text_is_refused<Error>(
      "graph(%x: float32[2, 3], %v: float32[n], %i: int64, %b: bool) {\n" + nodes + "\nreturn }",
      parts);
}

TEST_CASE("a stored text of version 1 reads as it was written", "[text][cpu]") {
  const Graph graph = graph_of(stored_sample);
  CHECK(to_text(graph) == stored_sample);
  CHECK(survives_as_text(graph));
  CHECK(graph.parameters == std::vector{0, 1, 4});
  CHECK(graph[3].location.text() == "other/model.cpp:12");
  CHECK(graph[2].location.text() == "/home/ada/my models/model.cpp:11");
  CHECK(graph[4].type == ir::Type{complex64, {Dim::size(2)}});
  CHECK(static_cast<const std::uint32_t*>(graph[2].get<ir::Tensor>().data())[5] == 0xFF80'0001);
  CHECK(static_cast<const std::uint8_t*>(graph[5].get<ir::Tensor>().data())[32] == 32);
  CHECK(graph[8].get<ir::Fill>().value.bits() == 0x2E66);
  CHECK(graph[26].get<ir::Failure>().problem == "{} is\ttoo {{small}} \\ \x01 \xC3\xA9 \xFF");
  CHECK(graph[27].get<ir::Message>().texts == Texts{"{top} = ", "\n", ""});
}

TEST_CASE("every primitive survives as text, transformed and optimized too", "[text][cpu]") {
  for (const PrimitiveCase& row : primitive_cases()) {
    for (const Shapes shapes : {Shapes::constant, Shapes::symbolic}) {
      CAPTURE(row.name(), shapes);
      if (row.op == ir::Op::deliver) {  // its row has no output for it; real ones are below
        const std::string text = to_text(row.example(float64, 5, shapes).graph);
        CHECK(throws<jit::error>([&] { graph_of(text); }, {"must be an empty array"}));
        continue;
      }
      for (const dtype type : row.dtypes)
        CHECK(survives_as_text(row.example(type, 5, shapes).graph));
      const Graph graph = row.example(row.dtypes.back(), 5, shapes).graph;
      CHECK(survives_as_text(jit::passes::optimize(graph, host_target())));
      if (graph.parameters.empty() || shapes == Shapes::symbolic) continue;

      const ir::Mask all(graph.parameters.size(), true);
      CHECK(survives_as_text(jit::transforms::vmap(graph, all, 4).graph));
      ir::Mask inexact;
      for (const ir::NodeId id : graph.parameters)
        inexact.push_back(is_inexact(graph[id].type.element));
      const jit::transforms::Vjp parts = jit::transforms::vjp(graph, inexact);
      CHECK(survives_as_text(parts.forward));
      // A backward part alone is no whole graph, if it uses a size that the forward part measures.
      if (row.op != ir::Op::measure) CHECK(survives_as_text(parts.backward));
    }
  }
}

/// Whether both of a function's graphs parse, and print as they did.
Verdict reads_back(const jit::lowered& lowered) {
  for (const stage which : {stage::graph, stage::optimized}) {
    const std::string text = lowered.text(which);
    if (const std::string again = to_text(graph_of(text)); again != text)
      return {fmt::format("{}came back as\n{}", text, again)};
  }
  return {};
}

array looped(const array& x) {
  const auto is_small = [](const array& y) { return (y * y).sum() < 100; };
  const auto grow = [&](const array& y) {
    return jit::checkpoint([&](const array& z) { return z * x + 1; })(y);
  };
  return jit::while_loop(is_small, grow, x).sum();
}

TEST_CASE("what users trace reads back", "[text][cpu]") {
  const array x = sample(float32, {4, 3});
  const array table = sample(float32, {50, 3});
  jit::variable total(jit::zeros({}, float32));
  const Unary steep =
      jit::custom_jvp([&](const array& a) { return a * table(0); },
                      [](const array& a, const array& da) { return std::pair(a, 2 * da); });
  const Unary clipped = jit::custom_vjp(
      [](const array& a) { return a; }, [](const array& a) { return std::pair(a, a); },
      [](const array& a, const array& dy) { return std::tuple(a * dy); });
  const std::vector<Unary> functions{
      [&](const array& a) { return jit::softmax(jit::matmul(a, table.T()), -1); },
      jit::vmap(jit::grad(looped)),
      jit::hessian(looped),
      [&](const array& a) { return jit::vmap(steep)(clipped(a)); },
      [&](const array& a) { return jit::sort(a.astype(jit::bfloat16)) + jit::random::randn({3}); },
      [&](const array& a) {
        total.assign_add(a.sum());
        jit::debug::print("{{{}}} \"{:>8.2f}\"\n", a.astype(complex64), a.sum());
        return table(a.astype(int32));
      }};
  for (const Unary& f : functions) CHECK(reads_back(jit::function(f).lower(x)));
}

TEST_CASE("named and measured sizes read back", "[text][cpu]") {
  const jit::signature any_rows{jit::spec(float32, {"rows", 3})};
  const auto positive = [](const array& a) { return a(a > 0); };
  const std::vector<Unary> functions{
      [](const array& a) { return a(jit::slice(1, jit::none, 2)).T().ravel() + a(-1).sum(); },
      [](const array& a) {
        jit::debug::print("{}", a);
        return a + jit::ones({5, 3}, float32);
      },
      jit::grad(looped),
      positive,
      [&](const array& a) { return positive(a).astype(complex64); },
      jit::grad([&](const array& a) { return jit::exp(positive(positive(a) - 1)).sum(); })};
  for (const Unary& f : functions) {
    const jit::lowered lowered = jit::function(f, any_rows).lower(sample(float32, {5, 3}));
    CHECK(mentions(lowered.text(stage::graph), {"sizes rows\n", "float32[rows, 3]"}));
    CHECK(reads_back(lowered));
  }
}

Verdict survives(const Scalar& value) {
  const std::string text = ir::number_text(value);
  ir::Scanner scanner(text, "number");
  return {parse_number(scanner, value.type()) == value && scanner.at_end() ? "" : text};
}

TEST_CASE("every bit of a number survives", "[text][cpu]") {
  std::string lost;
  for (std::uint32_t bits = 0; bits < 0x1'0000; ++bits) {
    for (const dtype type : {float16, bfloat16})
      lost += survives(Scalar::load(type, &bits)).problem;
  }
  std::mt19937_64 random(0);  // NOLINT(bugprone-random-generator-seed): to be repeatable
  for (const dtype type : ir::join(all_dtypes, {complex64, complex128})) {
    for (int i = 0; i < 1'000; ++i) {
      // Long runs of equal bits make the subnormals, the NaNs and the ends of each range.
      const std::uint64_t run = ~std::uint64_t{0} >> (random() % 64) << (random() % 64);
      const std::array words{i % 2 == 0 ? random() : run, ~run};
      lost += survives(Scalar::load(type, words.data())).problem;
    }
  }
  CHECK(lost.empty());
  CHECK(ir::number_text(Scalar(0.1).to(bfloat16)) == "0.1");
  CHECK(ir::number_text(std::complex<float>(-0.0F, 1e-45F)) == "(-0, 1e-45)");
}

TEST_CASE("constants of any length survive, and long ones are compact", "[text][cpu]") {
  const auto graph_with = [](const ir::Tensor& tensor) {
    ir::Builder builder;
    return builder.finish(Values{builder.add(Op::constant, {}, tensor)});
  };
  std::vector<std::uint64_t> noise(500'000);
  std::ranges::generate(noise, std::mt19937_64(0));  // NOLINT(bugprone-random-generator-seed)
  for (const dtype type : {uint8, float16, float32, complex128}) {
    for (const int count : {0, 1, 32, 33, 34, 35})
      CHECK(survives_as_text(graph_with(ir::Tensor::copy_of(type, count, noise.data()))));
  }
  const Graph large = graph_with(ir::Tensor::copy_of(float32, {1'000, 1'000}, noise.data()));
  CHECK(survives_as_text(large));
  CHECK(to_text(large).size() < 5'340'000);

  const std::string abridged = to_text(large, ir::Locations::show, ir::Constants::abridged);
  CHECK(abridged.size() < 300);
  CHECK(text_is_refused(abridged, {"abridged"}));
}

TEST_CASE("a person may name values, and leave out what follows", "[text][cpu]") {
  const std::string typed = R"(# a comment with "quotes", %values and { braces
    graph(%x: float32[rows, 2 * (half + 1)],
          %layer.rate: float32,) {
      %wide: float32[rows, 2*half + 2] = broadcast %layer.rate  # another
      %big = less 1e3, %x
      %y = select %big, +.5, %wide
      print %y {"# {}"}
      return %y
    })";
  const std::string printed = R"(arrayjit 1
sizes rows, half
graph(%0: float32[rows, 2*half + 2], %1: float32[]) {
  %2: float32[rows, 2*half + 2] = broadcast %1 {axes=[]}
  %3: float32[rows, 2*half + 2] = fill {1000}
  %4: bool[rows, 2*half + 2] = less %3, %0
  %5: float32[rows, 2*half + 2] = fill {0.5}
  %6: float32[rows, 2*half + 2] = select %4, %5, %2
  %7: int64[] = dimension {rows}
  %8: int64[] = dimension {2*half + 2}
  print %6, %7, %8 {"# {}"}
  return %6
}
)";
  CHECK(to_text(graph_of(typed)) == printed);

  const ir::Parsed parsed = ir::parse(typed, "typed.jit", ir::Unlocated::takes_its_line);
  CHECK(parsed.parameter_names == Texts{"x", "layer.rate"});
  CHECK(parsed.output_names == Texts{"y"});
  CHECK(parsed.graph[4].location.text() == "typed.jit:5");

  for (const std::string_view line_end : {"\r\n", "\r", " \t\n\n"}) {
    std::string saved = "\xEF\xBB\xBF";
    for (const char c : typed) saved += c == '\n' ? line_end : std::string_view(&c, 1);
    CHECK(to_text(graph_of(saved)) == printed);
  }
}

TEST_CASE("an error shows its line, with a caret", "[text][cpu]") {
  CHECK(text_is_refused("graph(%x: float32[3]) {\r\n\t%y = exb %x\r\n  return %y\r\n}",
                        {"test.jit:2:7: error: there is no op 'exb'\n\t%y = exb %x\n\t     ^"}));
  CHECK(are_refused("print {\"\xC3\xA9\xC3\xA9\"} ?",
                    {"found '?'\nprint {\"\xC3\xA9\xC3\xA9\"} ?\n             ^"}));
  CHECK(are_refused("%c: int8[501] = constant {" + repeated("1, ", 500) + "x}",
                    {":2:1527: ", "\n... 1, 1", ", x}\n" + std::string(103, ' ') + "^"}));
  CHECK(text_is_refused("graph() {\n  return\n\n# the end", {":2:9: ", "but the text ends"}));
  CHECK(text_is_refused("", {":1:1: ", "expected 'graph'"}));
  CHECK(text_is_refused("graph() { return } graph", {"expected the end of the text"}));
  CHECK(text_is_refused(std::string("\xFF\xFEg\0r\0", 6), {"UTF-16"}));
}

TEST_CASE("a newer version is refused before anything else is read", "[text][cpu]") {
  CHECK(text_is_refused("arrayjit 2\nnew syntax",
                        {":1:10: ", "version 2", "up to version 1", "newer"}));
  CHECK(text_is_refused("arrayjit 1.5 graph() { return }", {"a version, a whole number"}));
}

TEST_CASE("a malformed node is refused where it is wrong", "[text][cpu]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"%y = exp %z", ":2:10: error: %z is not defined"},
      {"%y = exp %y", "%y is not defined"},
      {"%x = exp %x", ":2:1: error: %x is defined already"},
      {"exp %x", "exp gives one value"},
      {"%y = assign %x {variable=0}", "assign gives no value"},
      {"%y = parameter", "there is no op 'parameter'"},
      {"%y = reshape %x", "the type of this result must be given"},
      {"%y = transpose %x", "transpose needs its attributes"},
      {"%y = exp %x {axis=0}", "exp has no attributes"},
      {"%y: float33 = exp %x", "expected a dtype, such as float32, but found 'float33'"},
      {"%y: float64[2, 3] = exp %x", "%y has the type float32[2, 3], not float64[2, 3]"},
      {"%y = add 1, 2", "nothing here gives this number a type"},
      {"%y = add %i, 0.5", ":2:14: error: expected a number of type int64, but found '0.5'"},
      {"%y: uint8 = fill {256}", "'256' is outside the range of uint8"},
      {"%y: uint32 = fill {-1}", "'-1' is outside the range of uint32"},
      {"%y: float16 = fill {1e5}", "outside the range of float16"},
      {"%y: float32 = fill {1e-60}", "outside the range of float32"},
      {"%y: float32 = fill {1,5}", "expected '}', but found ','"},
      {"%y: float32 = fill {nan(0x800000)}", "from 0x1 to 0x7fffff"},
      {"%y: bool = fill {1}", "expected true or false"},
      {"%y: int8[3] = constant {1, 2}", "int8[3] has 3 elements, but here are 2"},
      {"%y: int8[n] = constant {1}", "a constant has constant sizes"},
      {R"(%y: int8[4] = constant {base64 "AAAA"})", "takes 4 bytes, but here are 3"},
      {R"(%y: int8[3] = constant {base64 "AA!A"})", ":2:35: error: '!' is no digit"},
      {R"(print {"open})", "this string does not end"},
      {R"(print {"C:\models"})", ":2:11: error: the escapes are"},
      {R"(print %x {"{"})", "other braces are doubled"},
      {R"(print %x {"{} {}"})", "2 gaps for 1 values"},
      {R"(check %b {fatal, "", ""})", "a kind of error"},
      {"%y: int8[m] = fill {0}", "introduces the size 'm'"},
      {"%y: int8[s0] = fill {0}", "s0 is the size 'n'"},
      {"%y: int8[k0] = fill {0}", "only after the `measure`"},
      {"%y: int8[steps] = fill {0}", "only inside a `recompute`"},
      {"%y: int8[-1] = fill {0}", "the size -1 is negative"},
      {"%y: int8[n // 0] = fill {0}", "a divisor must be positive"},
  };
  for (const auto& [node, message] : cases) CHECK(are_refused(node, {message}));
}

TEST_CASE("an ill-typed node is the text's error", "[text][cpu]") {
  const std::string same = " graph(%x: float32[2, 3]) { return %x }";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"%y = add %x, %v",
       ":2:6: error: add is ill-typed on (float32[2, 3], float32[n]): the operands"},
      {"%y = add %x", "the number of operands"},
      {"%y = transpose %x {axes=[0, 7]}", "permutation"},
      {"%y: float32[2, 3] = slice %x {starts=[1, 0]}", "the window is inside"},
      {"%y = reduce %x {exp, axes=[0]}", "adds or multiplies"},
      {R"(check %b {index, "at", "{} is too large"})", "its format suits its operands"},
      {R"(check %b, %i {index, "at", "{:999999999}"})", "below 10000"},
      {R"(check %b, %i {index, "at", "{0:{0}}"})", "a precision is a number"},
      {R"(require {n >= 1, shape, "at", "{}"})", "its format suits its operands"},
      {R"(print %x {"{:.2f}"})", "one real number"},
      {R"(print %i {"{:.2f}"})", "its format suits its operands"},
      {R"(print %x {"{}", types=[float32[9, 9]]})", "shown as what it is"},
      {R"(print %v, %b {"{}"})", "int64 scalars"},
      {"%s: int64[1] = reshape %i deliver %v, %s {output=0, type=float64, rank=1}",
       "that it states"},
      {"%s: int64[1] = reshape %i deliver %v, %s {output=0, type=float32, rank=1}",
       "output 0 must be"},
      {"%y = checkpoint %v" + same, "a body takes (float32[n]), not (float32[2, 3])"},
      {"%y = checkpoint %x" + same + same, "it has one body"},
      {"%y, %z = checkpoint %x" + same, "a result for each of the 1 values"},
      {"%y = checkpoint carried %x" + same, "only a loop"},
      {"checkpoint graph() { return %x }", "sees only its own parameters"},
      {"%y = scan %x {length=2}" + same, "each result of a loop is carried or stacked"},
      {"stacked %y = scan carried %x {length=2}" + same,
       "each carried operand has a carried result"},
      {"scan stacked %i {length=2} graph(%i: int64) { return }", "a row for each step"},
      {"scan stacked %x {length=5} graph(%r: float32[3]) { return }", "a row for each step"},
      {"carried %y = scan carried %i, %b {length=2} graph(%i: int64, %b: bool) { return %b }",
       "a carry keeps its type"},
      {"while %b graph(%b: bool) { return }", "operand 0, is carried"},
      {"%y = cond %x" + same, "one number steers it"},
      {"%y = custom_jvp %x {arguments=2}" + same, "among its operands"},
      {"%y = custom_jvp %x {arguments=1}" + same + same, "its rule takes"},
      {"%y = custom_vjp %x {arguments=1}" + same + same + same, "its backward rule takes"},
      {"%y = custom_linear %x, %v {arguments=1}" + same, "a cotangent for each result"},
      {"%y = recompute %i graph(%i: int64) { %z: int8[steps] = fill {0} return %z }",
       "cannot pass into or out of"},
      {"%y = cond %i graph(%i: int64) { measure %i {k0} %z: int8[k0] = fill {0} return %z }",
       "cannot pass into or out of"},
      {"recompute %i {k0} graph(%i: int64) { measure %i {k0} return }", "k0 is defined already"},
      {R"(recompute %i graph(%i: int64) { require {steps >= 1, shape, "", ""} return })",
       "use check"},
  };
  for (const auto& [node, message] : cases) CHECK(are_refused(node, {"test.jit:2:", message}));
}

TEST_CASE("a text past the limits is refused at once", "[text][cpu]") {
  const auto are_too_large = are_refused<jit::limit_error>;
  const auto sized = [](const std::string& sizes) { return "%y: int8[" + sizes + "] = fill {0}"; };
  CHECK(are_too_large(repeated("checkpoint graph() {", 100'000), {"regions nest at most 64 deep"}));
  CHECK(are_too_large(sized(repeated("(", 100'000)), {"nests at most 32 deep"}));
  CHECK(are_too_large(sized(repeated("-", 100'000)), {"nests at most 32 deep"}));
  CHECK(are_too_large(sized("n" + repeated(" // 2", 100'000)), {"nests at most 32 deep"}));
  CHECK(are_too_large(sized(repeated("1, ", 100'000)), {"at most 64 axes"}));
  CHECK(are_too_large(sized(repeated("(n + s1 + s2 + s3) * ", 100)), {"at most 4096 symbols"}));
  CHECK(are_too_large(sized(repeated("n + s1 + s2 + s3, ", 60)), {"at most 4096 symbols"}));
  CHECK(are_too_large(sized("s99999"), {"at most 1024 sizes"}));
  CHECK(are_refused(sized("99999999999999999999"), {"too large for a size"}));
  CHECK(are_too_large(sized("4294967296 * 4294967296"), {"does not fit in 64 bits"}));
  CHECK(are_too_large(sized("0, 4294967296, 4294967296"), {"at most 2^56 bytes"}));
  CHECK(are_refused(R"(%y: int8[1000000000000] = constant {base64 ""})", {"here are 0"}));
}

TEST_CASE("a long graph parses without deep recursion", "[text][cpu]") {
  std::string text = "graph(%0: int32) {\n";
  for (int i = 0; i < 50'000; ++i) text += fmt::format("%{} = negate %{}\n", i + 1, i);
  CHECK(graph_of(text + "return %50000 }").size() == 50'001);
}

TEST_CASE("a damaged text is refused, or else is a sound graph", "[text][cpu]") {
  Random random(0);
  int accepted = 0;
  for (int round = 0; round < 3'000; ++round) {
    std::string text = stored_sample;
    const auto anywhere = [&] { return random.below(std::ssize(stored_sample)); };
    text.replace(anywhere(), random.below(3), stored_sample.substr(anywhere(), random.below(3)));
    CAPTURE(round);
    std::optional<Graph> graph;
    try {
      graph = graph_of(text);
    } catch (const jit::io_error& refusal) {
      CHECK(mentions(refusal.what(), {"test.jit:", "^"}));
      continue;
    }
    ++accepted;
    CHECK(survives_as_text(*graph));
  }
  CHECK(accepted > 100);
}

}  // namespace
}  // namespace tests
