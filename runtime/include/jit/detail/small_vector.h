#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <utility>

namespace jit::detail {

/// A vector that stays off the heap up to `Capacity` elements, so that shapes and cache keys cost
/// a call no allocation, and unused room costs it nothing at all.
template <class T, std::size_t Capacity>
class small_vector {
 public:
  using value_type = T;

  small_vector() noexcept : data_(room()) {}
  small_vector(std::initializer_list<T> values) : small_vector(values.begin(), values.end()) {}
  template <std::input_iterator Iterator>
  small_vector(Iterator first, Iterator last) : small_vector() {
    for (; first != last; ++first) emplace_back(*first);
  }
  small_vector(std::size_t count, const T& value) : small_vector() {
    for (std::size_t i = 0; i < count; ++i) emplace_back(value);
  }
  small_vector(const small_vector& other) : small_vector() {
    if (other.size_ > Capacity) [[unlikely]] {
      for (const T& value : other) emplace_back(value);
      return;
    }
    // With the capacity in its condition, this stays a few moves and does not become a call.
    for (std::uint32_t i = 0; i < Capacity && i < other.size_; ++i) {
      std::construct_at(room() + i, other.data_[i]);
      size_ = i + 1;
    }
  }
  small_vector(small_vector&& other) noexcept : small_vector() { take(other); }
  small_vector& operator=(small_vector other) noexcept {
    release();
    take(other);
    return *this;
  }
  ~small_vector() { release(); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }
  [[nodiscard]] T* begin() { return data_; }
  [[nodiscard]] T* end() { return data_ + size_; }
  [[nodiscard]] const T* begin() const { return data_; }
  [[nodiscard]] const T* end() const { return data_ + size_; }
  [[nodiscard]] T& back() { return data_[size_ - 1]; }
  [[nodiscard]] const T& back() const { return data_[size_ - 1]; }
  T& operator[](std::size_t i) { return data_[i]; }
  const T& operator[](std::size_t i) const { return data_[i]; }

  void push_back(const T& value) { emplace_back(value); }
  void push_back(T&& value) { emplace_back(std::move(value)); }

  template <class... Arguments>
  [[gnu::always_inline]] void emplace_back(Arguments&&... arguments) {
    if (size_ == capacity_) [[unlikely]] {
      grow_with(T(std::forward<Arguments>(arguments)...));
    } else {
      std::construct_at(end(), std::forward<Arguments>(arguments)...);
      ++size_;
    }
  }

  void pop_back() { std::destroy_at(data_ + --size_); }

  friend bool operator==(const small_vector& a, const small_vector& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), std::equal_to<T>());
  }

 private:
  T* room() { return reinterpret_cast<T*>(room_.data()); }

  [[gnu::noinline]] void grow_with(T last) {
    const std::uint32_t size = size_;
    T* larger = std::allocator<T>().allocate(2 * size);
    std::construct_at(std::uninitialized_move(begin(), end(), larger), std::move(last));
    release();
    data_ = larger;
    size_ = size + 1;
    capacity_ = 2 * size;
  }

  void release() {
    std::destroy(begin(), end());
    if (capacity_ != Capacity) std::allocator<T>().deallocate(data_, capacity_);
  }

  /// Empties `other` into this, whose own elements are gone.
  void take(small_vector& other) {
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, Capacity);
    if (capacity_ != Capacity) {
      data_ = std::exchange(other.data_, other.room());
      return;
    }
    data_ = room();
    for (std::size_t i = 0; i < size_; ++i) {
      std::construct_at(data_ + i, std::move(other.data_[i]));
      std::destroy_at(other.data_ + i);
    }
  }

  T* data_;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = Capacity;
  alignas(
      T) std::array<std::byte, Capacity * sizeof(T)> room_;  // NOLINT(bugprone-sizeof-expression)
};

}  // namespace jit::detail
