// Random programs in which the ranks share their collectives and what is around those, and differ
// in everything between. Each gradient is checked against that of all ranks' work in one process.
#include <random>

#include "tests/distributed/ranks.h"

namespace tests {
namespace {

using Local = std::function<array(const array& x, const array& other)>;

/// What a rank may do on its own. Many of these cut a derivative off, each in its own way.
std::vector<Local> local_steps() {
  const auto sine = [](const array& x) { return jit::sin(x); };
  const array ones = jit::ones({2});
  return {[](const array& x, const array&) { return x; },
          [](const array& x, const array&) { return jit::sin(x); },
          [](const array& x, const array& other) { return x * other; },
          [](const array&, const array& other) { return other; },
          [=](const array&, const array&) { return array(ones); },
          [](const array& x, const array&) { return jit::zeros_like(x); },
          [](const array& x, const array&) { return jit::stop_gradient(x); },
          [](const array& x, const array&) { return jit::floor(x + 0.0123); },
          [](const array& x, const array&) { return (x > 0.123).astype(x.dtype()); },
          [](const array& x, const array&) {
            array written = 1.5 * x;
            written(0) = 0.5;
            return written;
          },
          [=](const array& x, const array&) { return jit::checkpoint(sine)(x); },
          [=](const array& x, const array&) {
            return jit::fori_loop(0, 2, [&](const array&, const array& y) { return sine(y); }, x);
          },
          [=](const array& x, const array&) {
            return jit::cond(x[0] > 0.01, [&] { return 2 * x; }, [&] { return array(ones); });
          }};
}

enum class Around : std::uint8_t { nothing, function, checkpoint, branch, fori_loop, while_loop };

int repeats_of(Around around) { return around >= Around::fori_loop ? 2 : 1; }

array inside(Around around, const Unary& f, const array& x) {
  using State = std::pair<array, array>;
  switch (around) {
    case Around::nothing: return f(x);
    case Around::function: return jit::function(f)(x);
    case Around::checkpoint: return jit::checkpoint(f)(x);
    case Around::branch:
      return jit::cond(jit::sum(x) > -1e30, [&] { return f(x); }, [&] { return x; });
    case Around::fori_loop:
      return jit::fori_loop(0, 2, [&](const array&, const array& y) { return f(y); }, x);
    default:
      return jit::while_loop([](const State& s) { return s.first < 2; },
                             [&](const State& s) { return State(s.first + 1, f(s.second)); },
                             State(jit::zeros({}, jit::int32), x))
          .second;
  }
}

class UnevenProgram {
 public:
  UnevenProgram(unsigned seed, distributed::group world) : world_(world) {
    std::mt19937 random(seed);
    const std::vector<Local> locals = local_steps();
    around_ = static_cast<Around>(random() % 6);
    steps_.resize(1 + (random() % 3));
    for (Step& step : steps_) {
      step.rotates = random() % 2 == 0;
      step.around = static_cast<Around>(random() % 6);
      for (int rank = 0; rank < world.size(); ++rank) {
        step.before.push_back(locals[random() % locals.size()]);
        step.after.push_back(locals[random() % locals.size()]);
      }
    }
  }

  [[nodiscard]] array own_loss(const array& x) const {
    const auto through = [&](const Step& step, const array& y) {
      const array sent = step.before[world_.rank()](y, x);
      return step.after[world_.rank()](step.rotates
                                           ? shift(sent, world_, 1, distributed::ends::periodic)
                                           : all_sum(sent, world_),
                                       y);
    };
    const auto through_all = [&](array y) {
      for (const Step& step : steps_)
        y = inside(step.around, [&](const array& z) { return through(step, z); }, y);
      return y;
    };
    return jit::sum(jit::square(inside(around_, through_all, x)));
  }

  /// The sum of the ranks' losses, from a row for each.
  [[nodiscard]] array whole_loss(const array& rows) const {
    array y = rows;
    for (int outer = 0; outer < repeats_of(around_); ++outer) {
      for (const Step& step : steps_) {
        for (int inner = 0; inner < repeats_of(step.around); ++inner) {
          const array sent = by_rank(step.before, y, rows);
          y = by_rank(step.after, step.rotates ? jit::roll(sent, 1, 0) : 0 * sent + sent.sum(0), y);
        }
      }
    }
    return jit::sum(jit::square(y));
  }

 private:
  struct Step {
    bool rotates = false;  ///< or else sums
    Around around = Around::nothing;
    std::vector<Local> before;  ///< by rank
    std::vector<Local> after;
  };

  static array by_rank(const std::vector<Local>& locals, const array& x, const array& other) {
    std::vector<array> rows;
    for (const Local& local : locals) {
      const std::int64_t rank = std::ssize(rows);
      rows.push_back(local(x[rank], other[rank]));
    }
    return jit::stack(rows);
  }

  distributed::group world_;
  Around around_;
  std::vector<Step> steps_;
};

TEST_CASE_METHOD(Ranks, "ranks whose programs differ get the gradient of the whole",
                 "[several][cpu]") {
  for (unsigned seed = 0; seed < 80; ++seed) {
    CAPTURE(seed);
    const UnevenProgram program(seed, world);
    const auto derivative = [&](const Unary& f) -> Unary {
      if (seed % 8 < 6) return jit::grad(f);
      return jit::grad([=](const array& x) { return jit::sum(jit::sin(jit::grad(f)(x))); });
    };
    const Unary own = derivative([&](const array& x) { return program.own_loss(x); });
    const Unary whole = derivative([&](const array& x) { return program.whole_loss(x); });

    const array rows = jit::sin((1.7 * jit::arange(2.0 * size)) + seed).reshape({size, 2});
    const array found = seed % 2 == 0 ? own(rows[rank]) : jit::function(own)(rows[rank]);
    CHECK(near(found, jit::function(whole)(rows)[rank], 1e-9));
  }
}

}  // namespace
}  // namespace tests
