#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <typeinfo>
#include <vector>

#include <jit/detail/small_vector.h>

namespace jit::detail {

/// What tells one compilation from another: a sequence of words, and objects that only their own
/// `==` can compare.
class key {
 public:
  void add(std::uint64_t word) {
    words_.push_back(word);
    hash_ = (hash_ ^ word ^ (hash_ >> 29)) * 0x9e3779b97f4a7c15;
  }

  void add_text(std::string_view text);

  template <class T>
  void add_object(const T& value) {
    objects_.push_back(
        {std::make_shared<const T>(value), &typeid(T), [](const void* a, const void* b) -> bool {
           return *static_cast<const T*>(a) == *static_cast<const T*>(b);
         }});
  }

  [[nodiscard]] std::size_t hash() const { return hash_ ^ (hash_ >> 32); }
  [[nodiscard]] const small_vector<std::uint64_t, 20>& words() const { return words_; }
  bool operator==(const key&) const = default;

 private:
  struct object {
    std::shared_ptr<const void> value;
    const std::type_info* type;
    bool (*equal)(const void*, const void*);

    bool operator==(const object& other) const {
      return *type == *other.type && equal(value.get(), other.value.get());
    }
  };

  std::uint64_t hash_ = 1;
  small_vector<std::uint64_t, 20> words_;
  std::vector<object> objects_;
};

}  // namespace jit::detail
