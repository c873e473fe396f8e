// Loading: what ordinary files give, and what broken ones are told.
#include <algorithm>
#include <complex>
#include <numeric>

#include "tests/frontend/file_fixtures.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::io_error;

array loaded(const Bytes& content) { return jit::load(Folder().with(content)); }
Named loaded_named(const Bytes& content) { return jit::load_named(Folder().with(content)); }

/// Whether loading fails with a message that has the file, the caller's line and these parts.
template <class Error = io_error>
Verdict is_refused(const Bytes& content, Texts parts) {
  parts.insert(parts.end(), {"load: ", "/fixture\"", __FILE__});
  return throws<Error>([&] { loaded(content); }, parts);
}

template <class Error = io_error>
Verdict is_refused_named(const Bytes& content, Texts parts) {
  parts.insert(parts.end(), {"load_named: ", "/fixture\"", __FILE__});
  return throws<Error>([&] { loaded_named(content); }, parts);
}

Bytes swapped(Bytes bytes, int width) {
  for (auto word = bytes.begin(); word != bytes.end(); word += width)
    std::reverse(word, word + width);
  return bytes;
}

Bytes object(const Texts& entries) { return fmt::format("{{{}}}", fmt::join(entries, ",")); }

TEST_CASE("every way to write a .npy header loads", "[files]") {
  const Bytes data = raw<std::int16_t>({1, 2, 3});
  for (const char version : {1, 2, 3})
    CHECK(is_short_vector(loaded(npy(dict("<i2", "(3,)"), data, version))));
  for (const char* header : {
           R"({"shape": (3,), "fortran_order": False, "descr": "<i2"})",
           "{'descr':'=i2','fortran_order':True,'shape':(3,)}",
           "{u'descr': u'<i2', u'fortran_order': False, u'shape': (3L,), }   \n",
           " {\n\t'fortran_order' : False ,\r\n 'descr' : 'i2' , 'shape' : ( 3 , ) , }",
           "{'descr': 'int16', 'fortran_order': False, 'shape': (3,)}",
       }) {
    CAPTURE(header);
    CHECK(is_short_vector(loaded(npy(header, data))));
  }
  CHECK(is_short_vector(loaded(npy(dict("<i2", "(3,)") + Bytes(70'000, ' '), data, 2))));
  CHECK(is_short_vector(loaded(short_npy() + "bytes after the array")));
}

TEST_CASE("rank 0 and empty arrays load", "[files]") {
  for (const bool fortran : {false, true}) {
    const array number = loaded(npy(dict("<f8", "()", fortran), raw<double>({2.5})));
    CHECK(holds(number, float64, {}, {2.5}));
    CHECK((number * jit::ones({1}, float32)).dtype() == float64);  // it is not weak
    CHECK(holds(loaded(npy(dict(">f4", "(2, 0, 3)", fortran), "")), float32, {2, 0, 3}, {}));
  }
}

TEST_CASE("big-endian elements load", "[files]") {
  const auto big = [](const std::string& descr, const Bytes& data, int width) {
    return loaded(npy(dict(descr, "(2,)"), swapped(data, width)));
  };
  CHECK(holds(big(">i1", raw<std::int8_t>({-1, 2}), 1), int8, {2}, {-1, 2}));
  CHECK(holds(big(">i2", raw<std::int16_t>({-2, 300}), 2), int16, {2}, {-2, 300}));
  CHECK(holds(big(">u4", raw<std::uint32_t>({1, 70'000}), 4), uint32, {2}, {1, 70'000}));
  CHECK(holds(big(">f8", raw<double>({-0.0, 1.5}), 8), float64, {2}, {-0.0, 1.5}));
  CHECK(holds(big(">f2", raw<std::uint16_t>({0x3C00, 0xC100}), 2), float16, {2}, {1, -2.5}));

  const std::vector<std::complex<float>> narrow = {{1, 2}, {3, -4}};
  const std::vector<std::complex<double>> wide = {{1, 2}, {3, -4}};
  CHECK(big(">c8", raw(narrow), 4).to_vector<std::complex<float>>() == narrow);
  CHECK(big(">c16", raw(wide), 8).to_vector<std::complex<double>>() == wide);
}

TEST_CASE("Fortran order loads, also when the buffer takes it in many blocks", "[files]") {
  for (const jit::shape& sizes : std::vector<jit::shape>{
           {2, 3, 4}, {1, 67, 45}, {131, 127, 129}, {1'100'001, 2, 1}, {3, 1, 700'001}}) {
    CAPTURE(sizes);
    std::vector<std::int64_t> positions(sizes[0] * sizes[1] * sizes[2]);
    auto next = positions.begin();
    for (std::int64_t k = 0; k < sizes[2]; ++k) {
      for (std::int64_t j = 0; j < sizes[1]; ++j) {
        for (std::int64_t i = 0; i < sizes[0]; ++i) *next++ = (((i * sizes[1]) + j) * sizes[2]) + k;
      }
    }
    const array x = loaded(npy(dict("<i8", jit::to_string(sizes), true), raw(positions)));
    std::iota(positions.begin(), positions.end(), 0);
    CHECK(x.shape() == sizes);
    CHECK(std::ranges::equal(x.to_vector<std::int64_t>(), positions));
  }
  const Bytes both = npy(dict(">i2", "(2, 3)", true), swapped(raw<short>({1, 4, 2, 5, 3, 6}), 2));
  CHECK(holds(loaded(both), int16, {2, 3}, {1, 2, 3, 4, 5, 6}));
}

TEST_CASE("any byte but 0 is true", "[files]") {
  const Bytes data = raw<std::uint8_t>({0, 1, 2, 255});
  for (const array& x :
       {loaded(npy(dict("|b1", "(4,)"), data)),
        loaded_named(safetensors(object({entry("x", "BOOL", "4", "0,4")}), data)).at("x")}) {
    CHECK(holds(jit::sum(x), int64, {}, {3}));
    CHECK(holds(~x, bool_, {4}, {1, 0, 0, 0}));
  }
}

TEST_CASE("a broken .npy file is refused, with the cause", "[files]") {
  const auto header_is_refused = [](const std::string& header, const Texts& parts) {
    return is_refused(npy(header, Bytes(64, '\0')), parts);
  };
  CHECK(header_is_refused(dict("|O", "(1,)"), {"pickled"}));
  CHECK(header_is_refused("{'descr': [('a', '<i4')], 'fortran_order': False, 'shape': (1,)}",
                          {"structured"}));
  for (const char* descr : {"<U3", "<f16", "<M8[s]", "|V4", "", "<"})
    CHECK(header_is_refused(dict(descr, "(1,)"), {fmt::format("\"{}\" is not supported", descr)}));

  CHECK(header_is_refused(dict("<f8", "(9,)"), {"truncated", "needs 72 bytes", "only 64"}));
  CHECK(header_is_refused(dict("<f8", "(1048576, 134217728)"), {"truncated", "only 64"}));
  CHECK(header_is_refused(dict("<f8", "(4294967296, 4294967296)"), {"2^48 elements"}));
  CHECK(header_is_refused(dict("<f8", "(18446744073709551617,)"), {"fits in 64 bits"}));
  CHECK(header_is_refused(dict("<f8", "(-1, -1)"), {"negative size"}));
  CHECK(header_is_refused(dict("<f8", fmt::format("({})", fmt::join(Sizes(33, 1), ","))), {"33"}));
  CHECK(header_is_refused(dict("<f8", "(2.5,)"), {"malformed", ".5"}));

  CHECK(header_is_refused("{'descr': '<f8', 'shape': ()}", {"has no \"fortran_order\""}));
  CHECK(header_is_refused("{'shape': (), 'shape': ()}", {"repeated key", "shape"}));
  CHECK(header_is_refused("{'colour': 1}", {"unknown", "colour"}));
  CHECK(header_is_refused("{'fortran_order': 1}", {"True or False"}));
  CHECK(header_is_refused("{'descr", {"expected a string"}));
  CHECK(header_is_refused(dict("<f8", "()") + "more", {"expected the end"}));

  CHECK(is_refused(npy(dict("<f8", "(0,)"), "", 4), {"version 4.0"}));
  CHECK(is_refused("\x93NUMPY" + u16(2) + u32(~0U), {"header needs 4294967295 bytes"}));
  CHECK(is_refused<jit::limit_error>(npy(Bytes(2 << 20, ' '), "", 2), {"over the limit"}));
}

TEST_CASE("the content decides how a file is read", "[files]") {
  const Folder folder;
  const Bytes archive = zip({{"x.npy", short_npy()}});
  CHECK(is_short_vector(jit::load(folder.with(short_npy(), "a.npz"))));
  CHECK(is_short_vector(jit::load_named(folder.with(archive, "a.safetensors")).at("x")));
  CHECK(is_refused(archive, {"named arrays", "load_named"}));
  CHECK(is_refused_named(short_npy(), {"one array", "with load"}));
  CHECK(is_refused("\x80\4\x95 a pickled list.", {"pickle"}));
  CHECK(is_refused("1.0,2.0,3.0\n", {"not a .npy, .npz or safetensors", "1.0,2.0"}));
  // This header's length starts as a pickle does.
  CHECK(loaded_named(safetensors("{}" + Bytes(0x0280 - 2, ' '))).empty());

  CHECK(throws_here<io_error>([&] { jit::load(folder / "нет"); }, {"/нет\"", "No such file"}));
  CHECK(throws_here<io_error>([&] { jit::load_named(folder / ""); }, {"a directory"}));
  CHECK(throws_here<io_error>([&] { jit::load(std::string("a\0b", 3)); }, {"NUL"}));
}

TEST_CASE("every way to write a .npz file loads", "[files]") {
  for (const Zip64 wide : {Zip64::nowhere, Zip64::local, Zip64::everywhere}) {
    const Named named = loaded_named(zip({{"stored.npy", short_npy()},
                                          {"deflated.npy", short_npy(), true},
                                          {"folder/", ""},
                                          {"folder/重み.npy", short_npy() + "more"},
                                          {"caf\x82.npy", short_npy()},  // CP437
                                          {"bell\a.npy", short_npy()},
                                          {"bare", short_npy()}},
                                         wide));
    CHECK(named.size() == 6);
    for (const char* name : {"stored", "deflated", "folder/重み", "café", "bell\a", "bare"})
      CHECK(is_short_vector(named.at(name)));
  }
  CHECK(loaded_named(zip({})).empty());
}

TEST_CASE("a broken .npz file is refused, with the member and the cause", "[files]") {
  for (const bool is_deflated : {false, true}) {
    Bytes flipped = zip({{"x.npy", short_npy(), is_deflated}});
    flipped[flipped.find("PK\1\2") - 1] ^= 1;
    CHECK(is_refused_named(flipped, {"array \"x\"", "CRC"}));
  }
  CHECK(is_refused_named(zip({{"x.npy", short_npy()}, {"x", short_npy()}}), {"\"x\"", "twice"}));
  CHECK(is_refused_named(zip({{"x.npy", short_npy()}, {"x.npy", short_npy()}}), {"twice"}));
  CHECK(is_refused_named(zip({{"data.pkl", "\x80\2."}}), {"data.pkl", "not in the .npy format"}));
  CHECK(is_refused_named(zip({{"o.npy", npy(dict("|O", "()"), "")}}), {"\"o\"", "pickled"}));

  // Had any of these been believed, the error would be that memory ran out.
  constexpr std::uint64_t huge = std::uint64_t{1} << 47;
  const Bytes boast = npy(dict("|u1", fmt::format("({},)", huge)), "");
  const auto lie_is_refused = [](const Member& member, const Texts& parts) {
    return is_refused_named(zip({member}, Zip64::everywhere), parts);
  };
  CHECK(lie_is_refused({"x.npy", boast}, {"truncated", "only 0"}));
  CHECK(lie_is_refused({"x.npy", boast, false, 2 * huge}, {"claims", "room for only"}));
  CHECK(lie_is_refused({"x.npy", boast, true, 2 * huge, huge}, {"claims", "room for only"}));
  CHECK(lie_is_refused({"x.npy", boast, true, 2 * huge}, {"fewer than"}));
  CHECK(lie_is_refused({"x.npy", short_npy() + "more", true, short_npy().size()}, {"more than"}));
}

TEST_CASE("every way to write a safetensors file loads", "[files]") {
  const Named named = loaded_named(safetensors(
      R"( {"__metadata__": {"format": "pt", "shape": "round"},
           "\u91cd\u307f": {"data_offsets": [5, 11], "note": [{"a": null}], "shape": [3], "dtype": "I16"},
           "half": {"dtype": "BF16", "shape": [1, 2], "data_offsets": [1, 5]},
           "empty": {"dtype": "F32", "shape": [0, 4], "data_offsets": [1, 1]},
           "": {"dtype": "U8", "shape": [], "data_offsets": [0, 1]}}  )",
      "\7" + raw<std::uint16_t>({0x3F80, 0xC020, 1, 2, 3})));
  CHECK(named.size() == 4);
  CHECK(is_short_vector(named.at("重み")));
  CHECK(holds(named.at("half"), bfloat16, {1, 2}, {1, -2.5}));
  CHECK(holds(named.at("empty"), float32, {0, 4}, {}));
  CHECK(holds(named.at(""), uint8, {}, {7}));
  CHECK(loaded_named(safetensors(R"({"__metadata__":null})")).empty());
}

TEST_CASE("a broken safetensors file is refused, with the entry and the cause", "[files]") {
  const auto are_refused = [](const Texts& entries, const Texts& parts) {
    return is_refused_named(safetensors(object(entries), Bytes(8, '\0')), parts);
  };
  const std::string first = entry("a", "F32", "1", "0,4");
  CHECK(are_refused({first, entry("b", "U8", "6", "2,8")}, {"\"b\"", "overlaps"}));
  CHECK(are_refused({first, entry("b", "U8", "2", "6,8")}, {"\"b\"", "gap"}));
  CHECK(are_refused({first, entry("\\u0061", "F32", "1", "4,8")}, {"\"a\"", "twice"}));
  CHECK(are_refused({first}, {"last 4 bytes"}));
  CHECK(are_refused({entry("a", "F32", "3", "0,8")}, {"needs 12 bytes", "span 8"}));
  CHECK(are_refused({entry("a", "U8", "140737488355328", "0,140737488355328")}, {"truncated"}));
  CHECK(are_refused({entry("a", "F64", "2305843009213693953", "0,8")}, {"2^48 elements"}));
  CHECK(are_refused({entry("a", "F8_E4M3", "8", "0,8")}, {"\"F8_E4M3\" is not supported"}));
  for (const char* sizes : {"-8", "8.0", "[8]", "\"8\"", "18446744073709551615"})
    CHECK(are_refused({entry("a", "U8", sizes, "0,8")}, {"its shape is not a list"}));
  for (const char* offsets : {"8,0", "8", "0,4,8"})
    CHECK(are_refused({entry("a", "U8", "8", offsets)}, {"not a beginning and an end"}));
  CHECK(is_refused_named<jit::limit_error>(
      safetensors("{" + entry("a", "U8", fmt::to_string(fmt::join(Sizes(33, 1), ",")), "0,1") + "}",
                  "1"),
      {"more than 32"}));

  CHECK(are_refused({R"("a":{"dtype":"U8","shape":[8]})"}, {"has no data_offsets"}));
  CHECK(are_refused({R"("a":{"shape":[2],"shape":[4]})"}, {"shape appears twice"}));
  CHECK(are_refused({R"("a":{"dtype":8})"}, {"dtype is not a string"}));
  CHECK(are_refused({R"("a":[])"}, {"not a JSON object"}));
  CHECK(are_refused({R"("__metadata__":{"epoch":3})"}, {"strings to strings"}));
  CHECK(is_refused_named<jit::limit_error>(safetensors(R"({"a":{"x":)" + Bytes(1'000'000, '[')),
                                           {"nested"}));
  CHECK(are_refused({entry("\xFF", "U8", "8", "0,8")}, {"not valid JSON"}));
  CHECK(is_refused_named(safetensors(" []"), {"not a JSON object"}));
  CHECK(is_refused_named(u64(~0ULL) + "{}", {"header needs 18446744073709551615 bytes"}));
}

TEST_CASE("no cut or changed byte gets anything but an array or an io_error", "[files]") {
  const Folder folder;
  const Bytes one = short_npy();
  for (const Bytes& whole :
       {one, zip({{"a.npy", one}, {"b.npy", one, true}}, Zip64::everywhere),
        safetensors(object({entry("a", "I16", "3", "0,6")}), raw<std::int16_t>({1, 2, 3}))}) {
    const auto load = [&](const Bytes& content) {
      const fs::path path = folder.with(content);
      return whole == one ? Named{{"", jit::load(path)}} : jit::load_named(path);
    };
    for (std::size_t position = 0; position < whole.size(); ++position) {
      CAPTURE(position);
      CHECK(throws<io_error>([&] { load(whole.substr(0, position)); }, {"truncated"}));
      for (const int flipped_bits : {0x01, 0x80}) {
        Bytes changed = whole;
        changed[position] ^= flipped_bits;
        try {
          load(changed);
        } catch (const io_error& error) {
          CHECK(mentions(error.what(), {"/fixture\""}));
        }
      }
    }
  }
}

/// How far the resident memory rises while `work` runs, in bytes.
std::int64_t peak_growth(const std::function<void()>& work) {
  const auto peak = [] {
    const Bytes status = content_of("/proc/self/status");
    return 1024 * std::stoll(status.substr(status.find("VmHWM:") + 6));
  };
  std::ofstream("/proc/self/clear_refs") << "5";  // resets the peak
  const std::int64_t before = peak();
  work();
  return peak() - before;
}

TEST_CASE("a large file is read with no second copy", "[files][cpu]") {
  constexpr std::int64_t bytes = 64 << 20;
  const Folder folder;
  const auto with_zeros = [&](const Bytes& header, const char* name) {
    fs::path path = folder.with(header, name);
    fs::resize_file(path, header.size() + bytes);
    return path;
  };
  // The arrays are kept, or the next load would find their memory in the pool.
  Arrays kept;
  const auto needs_one_copy = [&](const std::function<array()>& load) {
    return peak_growth([&] { kept.push_back(load()); }) < bytes * 5 / 4 &&
           kept.back().size() * jit::itemsize(kept.back().dtype()) == bytes;
  };
  const fs::path awkward = with_zeros(npy(dict(">c16", "(2048, 2048)", true), ""), "a.npy");
  CHECK(needs_one_copy([&] { return jit::load(awkward); }));
  const fs::path tensors =
      with_zeros(safetensors(object({entry("x", "F32", "4096,4096", "0,67108864")})), "b");
  CHECK(needs_one_copy([&] { return jit::load_named(tensors).at("x"); }));
  jit::savez_compressed(folder / "c.npz", {{"x", kept.back()}});
  CHECK(needs_one_copy([&] { return jit::load_named(folder / "c.npz").at("x"); }));
}

}  // namespace
}  // namespace tests
