// The header is checked event by event. A tree of it could take many times the file's size, and a
// tree would have merged duplicate keys.
#include "frontend/files/safetensors_header.h"

#include <set>

#include <nlohmann/json.hpp>

namespace jit::frontend {
namespace {

using Json = nlohmann::json;

class HeaderReader final : public Json::json_sax_t {
 public:
  explicit HeaderReader(const Subject& subject) : subject_(subject) {}

  std::vector<SafetensorsEntry> take_entries() { return std::move(entries_); }

  bool null() override { return (depth_ == in_header && is_metadata()) || meet(Kind::other); }
  bool boolean(bool) override { return meet(Kind::other); }
  bool number_integer(number_integer_t) override { return meet(Kind::other); }
  bool number_float(number_float_t, const string_t&) override { return meet(Kind::other); }
  bool binary(binary_t&) override { return meet(Kind::other); }

  bool number_unsigned(number_unsigned_t number) override {
    meet(number <= INT64_MAX ? Kind::size : Kind::other);
    if (wanted() != Kind::size) return true;
    shape& numbers = field_ == "shape" ? entry_.sizes : offsets_;
    if (numbers.size() == max_rank)
      member().fail<limit_error>("its {} has more than {} numbers", field_, max_rank);
    numbers.push_back(number);
    return true;
  }

  bool string(string_t& text) override {
    meet(Kind::string);
    if (depth_ == in_entry && field_ == "dtype") entry_.type = text;
    return true;
  }

  bool key(string_t& text) override {
    if (depth_ == in_header) {
      entry_ = {};
      entry_.name = text;
      offsets_ = {};
      fields_.clear();
      if (!names_.insert(text).second) member().fail("the name appears twice");
    } else if (depth_ == in_entry) {
      field_ = text;
      if (!is_metadata() && wanted() && !fields_.insert(text).second)
        member().fail("its {} appears twice", field_);
    }
    return true;
  }

  bool start_object(std::size_t) override { return open(Kind::object); }
  bool start_array(std::size_t) override { return open(Kind::list); }

  bool end_object() override {
    if (--depth_ == in_header && !is_metadata()) finish_entry();
    return true;
  }

  bool end_array() override {
    --depth_;
    return true;
  }

  bool parse_error(std::size_t position, const std::string&, const Json::exception&) override {
    subject_.fail("its header is not valid JSON in UTF-8, at byte {} of it", position);
  }

 private:
  enum class Kind : std::uint8_t { object, list, string, size, other };

  // How many objects and lists are open.
  static constexpr int in_header = 1;
  static constexpr int in_entry = 2;
  static constexpr int deepest = 16;

  [[nodiscard]] bool is_metadata() const { return entry_.name == safetensors_metadata_key; }
  [[nodiscard]] Subject member() const { return subject_.member(entry_.name); }

  /// What must come next. A field that the format does not define may hold anything.
  [[nodiscard]] std::optional<Kind> wanted() const {
    if (depth_ <= in_header) return Kind::object;
    if (is_metadata() || field_ == "dtype") return Kind::string;
    if (field_ != "shape" && field_ != "data_offsets") return std::nullopt;
    return depth_ == in_entry ? Kind::list : Kind::size;
  }

  bool meet(Kind kind) const {
    if (wanted().value_or(kind) == kind) return true;
    if (depth_ < in_header) subject_.fail("its header is not a JSON object");
    if (is_metadata()) subject_.fail("its {} must map strings to strings", entry_.name);
    if (depth_ == in_header) member().fail("its entry is not a JSON object");
    member().fail("its {} is not {}", field_,
                  field_ == "dtype" ? "a string" : "a list of whole numbers from 0 to 2^63 - 1");
  }

  bool open(Kind kind) {
    meet(kind);
    if (++depth_ > deepest)
      subject_.fail<limit_error>("its header is nested more than {} deep", deepest);
    return true;
  }

  void finish_entry() {
    for (const char* field : {"dtype", "shape", "data_offsets"}) {
      if (!fields_.contains(field)) member().fail("its entry has no {}", field);
    }
    if (offsets_.size() != 2 || offsets_[0] > offsets_[1])
      member().fail("its data_offsets {} are not a beginning and an end", offsets_);
    entry_.begin = offsets_[0];
    entry_.end = offsets_[1];
    entries_.push_back(entry_);
  }

  const Subject& subject_;
  int depth_ = 0;
  std::set<std::string> names_;
  std::vector<SafetensorsEntry> entries_;

  SafetensorsEntry entry_;
  shape offsets_;
  std::set<std::string> fields_;
  std::string field_;
};

}  // namespace

std::vector<SafetensorsEntry> parse_safetensors_header(std::string_view json,
                                                       const Subject& subject) {
  HeaderReader reader(subject);
  Json::sax_parse(json, &reader);
  return reader.take_entries();
}

}  // namespace jit::frontend
