// The small programs that peers/matmuls.py and peers/cliffs.py run on many shapes.
#include "workload.h"

namespace {

using jit::array, jit::slice;

array matmul_tn(const array& a, const array& b) { return jit::matmul(a.mT(), b); }
array matmul_nt(const array& a, const array& b) { return jit::matmul(a, b.mT()); }
array matmul_tt(const array& a, const array& b) { return jit::matmul(a.mT(), b.mT()); }

array sum(const array& x, int axis) { return x.sum(axis); }
array max(const array& x, int axis) { return x.max(axis); }
array argmax(const array& x, int axis) { return jit::argmax(x, axis); }
array var(const array& x, int axis) { return jit::var(x, axis); }
array cumsum(const array& x, int axis) { return jit::cumsum(x, axis); }
array sort(const array& x, int axis) { return jit::sort(x, axis); }
array argsort(const array& x, int axis) { return jit::argsort(x, axis); }
array normalize(const array& x, int axis) {
  return x / jit::sqrt(jit::sum(x * x, axis, jit::keepdims));
}

array add(const array& a, const array& b) { return a + b; }
array gather_columns(const array& x, const array& columns) { return x(slice(), columns); }
array take_along(const array& x, const array& picks) { return jit::take_along_axis(x, picks, -1); }

array uniform(const array& key, int n) { return jit::random::uniform(key, {n}, jit::float32); }
array normal(const array& key, int n) { return jit::random::normal(key, {n}, jit::float32); }
array uniform64(const array& key, int n) { return jit::random::uniform(key, {n}, jit::float64); }
array normal64(const array& key, int n) { return jit::random::normal(key, {n}, jit::float64); }
array randint(const array& key, int n) { return jit::random::randint(key, {n}, 0, 1000); }
array permutation(const array& key, int n) { return jit::random::permutation(key, n); }

/// The inputs after the first are the order of the axes.
Call permute(const Arrays& in) {
  std::vector<int> order;
  for (const array& axis : std::span(in).subspan(1)) order.push_back(axis.item<int>());
  return Call(jit::function([=](const array& x) { return x.transpose(order); }), in.at(0));
}

}  // namespace

Workloads sweep_workloads() {
  return {
      {"matmul_tn", compiled<2>(matmul_tn)},
      {"matmul_nt", compiled<2>(matmul_nt)},
      {"matmul_tt", compiled<2>(matmul_tt)},
      {"sum_along", with_integer(sum)},
      {"max_along", with_integer(max)},
      {"argmax_along", with_integer(argmax)},
      {"var_along", with_integer(var)},
      {"cumsum_along", with_integer(cumsum)},
      {"sort_along", with_integer(sort)},
      {"argsort_along", with_integer(argsort)},
      {"normalize_along", with_integer(normalize)},
      {"permute", permute},
      {"add", compiled<2>(add)},
      {"gather_columns", compiled<2>(gather_columns)},
      {"take_along", compiled<2>(take_along)},
      {"uniform", with_integer(uniform)},
      {"normal", with_integer(normal)},
      {"uniform64", with_integer(uniform64)},
      {"normal64", with_integer(normal64)},
      {"randint", with_integer(randint)},
      {"permutation", with_integer(permutation)},
  };
}
