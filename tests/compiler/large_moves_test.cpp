// Schedules that only large arrays get: copies around an update, and transposes by cache lines.
#include "tests/support/catch.h"
#include "tests/support/graphs.h"

namespace tests {
namespace {

TEST_CASE("an update of most of an array keeps the rest", "[memory]") {
  struct Case {
    Shape whole, starts, written;
  };
  for (const auto& [whole, starts, written] : {Case{{20'000}, {3}, {19'000}},
                                               {{300, 301}, {1, 2}, {297, 290}},
                                               {{300, 301}, {0, 0}, {300, 300}},
                                               {{40, 1, 50, 60}, {2, 0, 0, 1}, {37, 1, 49, 58}},
                                               {{2, 9000}, {1, 0}, {1, 9000}},
                                               {{9000, 2}, {0, 1}, {9000, 1}}}) {
    CAPTURE(to_string(whole), to_string(starts));
    Sketch sketch;
    const Value x = sketch.input(float64, whole);
    const Shape steps(whole.size(), 1);
    const Value shifted = apply(Op::exp, slice(x, {written, Shape(whole.size(), 0), steps}));
    CHECK(compiles_correctly(sketch.finish({update(x, shifted, {whole, starts, steps})})));
  }
}

TEST_CASE("what is kept around an update may be whole rows of a transpose", "[memory]") {
  for (const std::int64_t kept : {1, 128, 6400}) {
    CAPTURE(kept);
    Sketch sketch;
    const Value x = reshape(swap_last_axes(sketch.input(float64, {64, 300})), {19'200});
    const Value written = sketch.input(float64, {19'200 - kept});
    CHECK(compiles_correctly(sketch.finish({update(x, written, {x.shape(), {0}, {1}}),
                                            update(x, written, {x.shape(), {kept}, {1}})})));
  }
}

TEST_CASE("transposes whose rows are a power of two apart", "[memory]") {
  for (const dtype type : {uint8, float32, float64}) {
    CAPTURE(type);
    Sketch sketch;
    const Value x = sketch.input(type, {37, 1024}, {0, 200});
    const Value y = sketch.input(type, {1024, 3, 128}, {0, 200});
    CHECK(compiles_correctly(sketch.finish({swap_last_axes(x), transpose(y, {2, 1, 0})}),
                             {tested_target(), vector_targets().back()}));
  }
}

}  // namespace
}  // namespace tests
