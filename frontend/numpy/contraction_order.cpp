#include "frontend/numpy/contraction_order.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <queue>
#include <set>
#include <tuple>
#include <unordered_map>

namespace jit::frontend {
namespace {

class Planner {
 public:
  Planner(std::span<const LabelSet> operands, const LabelSet& result, const LabelSizes& sizes)
      : result_(result), sizes_(sizes) {
    for (const LabelSet& labels : operands) add_term(labels);
    for (int label = 0; label < label_count; ++label) {
      if (holders_[label] > 0) used_.push_back(label);
    }
  }

  std::vector<ContractionStep> plan() && {
    if (has_too_many()) contract_twins();
    if (has_too_many()) contract_greedily();
    contract_optimally();
    return std::move(steps_);
  }

 private:
  /// The best way found to contract a subset of the terms.
  struct Subset {
    LabelSet mentioned;
    LabelSet kept;
    double cost = 0;
    unsigned half = 0;  ///< the subset that is one operand of its last step
  };

  [[nodiscard]] bool has_too_many() const { return live_.size() > most_optimal_operands; }

  [[nodiscard]] double volume(const LabelSet& labels) const {
    double product = 1;
    for (const int label : used_) {
      if (labels[label]) product *= static_cast<double>(sizes_[label]);
    }
    return product;
  }

  [[nodiscard]] LabelSet kept_by(int a, int b) const {
    LabelSet kept = terms_[a] | terms_[b];
    const LabelSet summable = terms_[a] & terms_[b] & ~result_;
    for (const int label : used_) {
      if (summable[label] && holders_[label] == 2) kept.reset(label);
    }
    return kept;
  }

  void count_holders(const LabelSet& labels, int change) {
    for (int label = 0; label < label_count; ++label) holders_[label] += labels[label] ? change : 0;
  }

  int add_term(const LabelSet& labels) {
    const int term = static_cast<int>(terms_.size());
    terms_.push_back(labels);
    live_.insert(term);
    count_holders(labels, 1);
    return term;
  }

  int contract(int a, int b) {
    steps_.push_back({a, b, kept_by(a, b)});
    for (const int term : {a, b}) {
      live_.erase(term);
      count_holders(terms_[term], -1);
    }
    return add_term(steps_.back().kept);
  }

  /// Terms with the same labels multiply element by element, which no other step undercuts.
  void contract_twins() {
    std::unordered_map<LabelSet, int> earlier;
    for (const int term : std::vector(live_.begin(), live_.end())) {
      const auto [twin, is_first] = earlier.emplace(terms_[term], term);
      if (!is_first) twin->second = contract(twin->second, term);
    }
  }

  /// Takes the step that frees the most memory, and leaves outer products to the end. A step
  /// changes the merit of no pair that it has no part in, so a pair is rated once.
  void contract_greedily() {
    using Candidate = std::tuple<bool, double, int, int>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    const auto rate_pairs_of = [&](int b) {
      for (const int a : live_) {
        if (a >= b) break;
        const bool is_outer = (terms_[a] & terms_[b] & ~result_).none();
        const double growth = volume(kept_by(a, b)) - volume(terms_[a]) - volume(terms_[b]);
        candidates.emplace(is_outer, growth, a, b);
      }
    };
    std::ranges::for_each(live_, rate_pairs_of);
    while (has_too_many()) {
      const auto [is_outer, growth, a, b] = candidates.top();
      candidates.pop();
      if (live_.contains(a) && live_.contains(b)) rate_pairs_of(contract(a, b));
    }
  }

  /// Dynamic programming over subsets, each of which is best made from two smaller ones.
  void contract_optimally() {
    const std::vector terms(live_.begin(), live_.end());
    const unsigned all = (1U << terms.size()) - 1;
    std::vector<Subset> subsets(all + 1);
    for (unsigned set = 1; set <= all; ++set)
      subsets[set].mentioned =
          subsets[set & (set - 1)].mentioned | terms_[terms[std::countr_zero(set)]];
    for (unsigned set = 1; set <= all; ++set) {
      Subset& best = subsets[set];
      best.kept = best.mentioned & (result_ | subsets[all ^ set].mentioned);
      for (unsigned half = (set - 1) & set; half > (set ^ half); half = (half - 1) & set) {
        const Subset& a = subsets[half];
        const Subset& b = subsets[set ^ half];
        if (best.half != 0 && a.cost + b.cost >= best.cost) continue;
        const double cost = a.cost + b.cost + volume(a.kept | b.kept);
        if (best.half == 0 || cost < best.cost) best = {best.mentioned, best.kept, cost, half};
      }
    }
    contract_subset(all, subsets, terms);
  }

  int contract_subset(unsigned set, const std::vector<Subset>& subsets,
                      const std::vector<int>& terms) {
    if (std::has_single_bit(set)) return terms[std::countr_zero(set)];
    const int first = contract_subset(set ^ subsets[set].half, subsets, terms);
    return contract(first, contract_subset(subsets[set].half, subsets, terms));
  }

  const LabelSet& result_;
  const LabelSizes& sizes_;
  std::vector<LabelSet> terms_;
  std::set<int> live_;                      ///< the terms that no step has taken yet
  std::array<int, label_count> holders_{};  ///< how many of those have each label
  std::vector<int> used_;                   ///< the labels that any operand has
  std::vector<ContractionStep> steps_;
};

}  // namespace

std::vector<ContractionStep> contraction_order(std::span<const LabelSet> operands,
                                               const LabelSet& result, const LabelSizes& sizes) {
  return Planner(operands, result, sizes).plan();
}

}  // namespace jit::frontend
