#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <utility>
#include <vector>

namespace jit::detail {

/// A vector that stays off the heap up to `Capacity` elements, so that shapes and cache keys cost
/// a call no allocation.
template <class T, std::size_t Capacity>
class small_vector {
 public:
  using value_type = T;

  small_vector() = default;
  small_vector(std::initializer_list<T> values) : small_vector(values.begin(), values.end()) {}
  template <std::input_iterator Iterator>
  small_vector(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(T(*first));
  }
  small_vector(std::size_t count, const T& value) {
    for (std::size_t i = 0; i < count; ++i) push_back(value);
  }
  small_vector(const small_vector&) = default;
  small_vector& operator=(const small_vector&) = default;
  small_vector(small_vector&& other) noexcept { *this = std::move(other); }
  small_vector& operator=(small_vector&& other) noexcept {
    near_ = std::move(other.near_);
    far_ = std::move(other.far_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~small_vector() = default;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* data() { return size_ <= Capacity ? near_.data() : far_.data(); }
  [[nodiscard]] const T* data() const { return size_ <= Capacity ? near_.data() : far_.data(); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] T* end() { return data() + size_; }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }
  [[nodiscard]] T& back() { return data()[size_ - 1]; }
  [[nodiscard]] const T& back() const { return data()[size_ - 1]; }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }

  void push_back(T value) {
    if (size_ < Capacity) {
      near_[size_] = std::move(value);
    } else {
      if (size_ == Capacity) far_.assign(near_.begin(), near_.end());
      far_.push_back(std::move(value));
    }
    ++size_;
  }

  friend bool operator==(const small_vector& a, const small_vector& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  std::array<T, Capacity> near_{};
  std::vector<T> far_;
  std::size_t size_ = 0;
};

}  // namespace jit::detail
