#include "frontend/python/values.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

namespace jit::python {
namespace {

bool is_sequence(nb::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
}

/// NumPy's float64 and complex128 derive from Python's numbers, and yet are not weak.
bool is_number(nb::handle object) {
  PyObject* x = object.ptr();
  if (PyFloat_CheckExact(x) || PyLong_Check(x)) return true;
  return (PyFloat_Check(x) || PyComplex_Check(x)) && !is_foreign_array(object);
}

bool is_one_size(nb::handle object) {
  if (is_sequence(object)) return false;
  return nb::hasattr(object, "ndim") ? nb::cast<int>(object.attr("ndim")) == 0
                                     : !nb::hasattr(object, "__iter__");
}

template <class Number>
Number checked(Number converted) {
  if (PyErr_Occurred() != nullptr) nb::raise_python_error();
  return converted;
}

/// Calls `use` with a Python number as the C++ one that holds it.
template <class Use>
auto with_number(nb::handle object, const Site& site, const Use& use) {
  PyObject* x = object.ptr();
  if (PyFloat_Check(x)) return use(PyFloat_AS_DOUBLE(x));
  if (PyBool_Check(x)) return use(x == Py_True);
  if (PyComplex_Check(x))
    return use(std::complex(PyComplex_RealAsDouble(x), PyComplex_ImagAsDouble(x)));
  if (std::int64_t value = 0; nb::try_cast(object, value)) return use(value);
  if (std::uint64_t value = 0; nb::try_cast(object, value)) return use(value);
  throw std::overflow_error(
      site.message("a Python integer does not fit in 64 bits; make it a float"));
}

template <class Bound>
const Bound& instance(nb::handle object, std::string_view expected, const Site& site) {
  if (!nb::isinstance<Bound>(object)) refuse(object, expected, site);
  return nb::cast<const Bound&>(object);
}

detail::literal literal_from(nb::handle object, const Site& site, int depth) {
  const detail::here where = site.location;
  if (is_number(object)) {
    return with_number(object, site, [&](auto number) { return detail::literal(number, where); });
  }
  // NOLINTNEXTLINE(modernize-return-braced-init-list): braces would make a list
  if (!is_sequence(object)) return detail::literal(read(object, site, As<array>()), where);
  if (depth == max_rank) site.fail<limit_error>("the lists nest deeper than {} axes", max_rank);
  detail::literal values(std::initializer_list<detail::literal>(), where);
  for (const nb::handle entry : object) values.list.push_back(literal_from(entry, site, depth + 1));
  return values;
}

/// As in Python's own slices, a number too large for any size is as good as the largest.
std::int64_t saturated(nb::handle object) {
  return std::max<std::int64_t>(checked(PyNumber_AsSsize_t(object.ptr(), nullptr)), -INT64_MAX);
}

slice::bound bound_from(nb::handle object) {
  if (object.is_none()) return none;
  return nb::isinstance<dim>(object) ? nb::cast<dim>(object) : dim(saturated(object));
}

index index_from(nb::handle object, const Site& site) {
  if (PyLong_CheckExact(object.ptr())) return saturated(object);
  if (object.is_none()) return newaxis;
  if (object.is(Py_Ellipsis)) return ellipsis;
  if (PySlice_Check(object.ptr())) {
    const auto* range = reinterpret_cast<PySliceObject*>(object.ptr());
    return slice(bound_from(range->start), bound_from(range->stop),
                 range->step == Py_None ? 1 : saturated(range->step));
  }
  if (!is_sequence(object) && !is_array_or_number(object) && !PyRange_Check(object.ptr())) {
    site.fail<index_error>("an index is an integer, a slice, ..., None or an array, and not a {}",
                           nb::inst_name(object).c_str());
  }
  array positions = read(object, site, As<array>());
  const bool is_empty_list = is_sequence(object) && element_count(positions) == 0;
  return is_empty_list ? zeros(positions.shape(), int64) : positions;
}

}  // namespace

array* array_in(nb::handle object) {
  static const nb::handle type = nb::type<Array>();
  return object.type().is(type) ? &nb::inst_ptr<Array>(object)->value : nullptr;
}

bool is_array_or_number(nb::handle object) {
  return array_in(object) != nullptr || is_number(object) || is_foreign_array(object) ||
         nb::isinstance<dim>(object);
}

void refuse(nb::handle given, std::string_view expected, const Site& site) {
  site.fail<dtype_error>("expected {}, and was given a {}", expected, nb::inst_name(given).c_str());
}

JIT_READER(array) {
  if (const array* ours = array_in(object)) return *ours;
  if (is_number(object))
    return with_number(object, site, [](auto number) { return array(number); });
  if (nb::isinstance<dim>(object)) return nb::cast<const dim&>(object);
  if (!is_sequence(object)) return import_array(object, site);
  const detail::literal values = literal_from(object, site, 0);
  return without_gil([&] { return asarray(values); });
}

Operand read(nb::handle object, const Site& site, As<operand>) {
  if (array_in(object) != nullptr || !is_number(object))
    return {read(object, site, As<array>()), site.location};
  return with_number(object, site, [&](auto number) { return Operand{number, site.location}; });
}

JIT_READER(bool) {
  if (nb::isinstance<nb::str>(object)) refuse(object, "a bool", site);
  return checked(PyObject_IsTrue(object.ptr())) != 0;
}

JIT_READER(std::int64_t) {
  if (PyIndex_Check(object.ptr()) == 0) refuse(object, "an integer", site);
  return checked(PyNumber_AsSsize_t(object.ptr(), PyExc_OverflowError));
}

JIT_READER(int) {
  const std::int64_t value = read(object, site, As<std::int64_t>());
  if (!std::in_range<int>(value))
    throw std::overflow_error(site.message("an axis or a count is too large"));
  return static_cast<int>(value);
}

JIT_READER(double) {
  if (PyNumber_Check(object.ptr()) == 0) refuse(object, "a number", site);
  return checked(PyFloat_AsDouble(object.ptr()));
}

JIT_READER(std::string) {
  std::string text;
  if (!nb::try_cast(object, text)) refuse(object, "a string", site);
  return text;
}

JIT_READER(std::filesystem::path) {
  std::filesystem::path path;
  if (!nb::try_cast(object, path)) refuse(object, "a path", site);
  return path;
}

JIT_READER(dtype) { return dtype_from(object, site); }

JIT_READER(dim) {
  return nb::isinstance<dim>(object) ? nb::cast<dim>(object)
                                     : dim(read(object, site, As<std::int64_t>()));
}

JIT_READER(shape) {
  if (PyLong_Check(object.ptr()) || is_one_size(object)) return read(object, site, As<dim>());
  shape sizes;
  for (const nb::handle size : object) sizes.push_back(read(size, site, As<dim>()));
  return sizes;
}

JIT_READER(axes) {
  axes along = none;
  if (!object.is_none()) along.list = read(object, site, As<shape>());
  return along;
}

JIT_READER(ddof) { return ddof(read(object, site, As<double>())); }
JIT_READER(device) { return instance<device>(object, "a Device", site); }
JIT_READER(target) { return instance<target>(object, "a target", site); }
JIT_READER(spec) { return instance<spec>(object, "a spec", site); }

JIT_READER(norm_order) {
  if (object.is_none()) return none;
  if (nb::isinstance<nb::str>(object)) return read(object, site, As<std::string>()).c_str();
  return read(object, site, As<double>());
}

JIT_READER(per_axis) {
  per_axis each;
  if (object.is_none()) return each;
  const shape numbers = read(object, site, As<shape>());
  each.numbers.assign(numbers.begin(), numbers.end());
  return each;
}

JIT_READER(margins) {
  if (nb::isinstance<nb::str>(object)) return read(object, site, As<std::string>()).c_str();
  if (!is_sequence(object)) return read(object, site, As<std::int64_t>());
  margins padding = 0;
  padding.widths.clear();
  for (const shape& sides : read(object, site, As<std::vector<shape>>())) {
    if (sides.empty() || sides.size() > 2) refuse(object, "a number or a pair for each axis", site);
    padding.widths.emplace_back(sides[0], sides.back());
  }
  return padding;
}

JIT_READER(detail::scalar) {
  if (is_number(object))
    return with_number(object, site, [](auto number) { return detail::scalar(number); });
  if (!is_array_or_number(object)) refuse(object, "a number", site);
  return read(object.attr("item")(), site, As<detail::scalar>());
}

JIT_READER(detail::literal) { return literal_from(object, site, 0); }

JIT_READER(detail::typed) {
  if (is_array_or_number(object)) return {read(object, site, As<array>()), site.location};
  return {dtype_from(object, site), site.location};
}

JIT_READER(std::vector<index>) {
  if (!PyTuple_Check(object.ptr())) return {index_from(object, site)};
  std::vector<index> entries;
  for (const nb::handle entry : object) entries.push_back(index_from(entry, site));
  return entries;
}

std::size_t position_among(std::string_view names, nb::handle object, const Site& site) {
  const std::string given = read(object, site, As<std::string>());
  std::size_t position = 0;
  for (const auto name : std::views::split(names, std::string_view(", "))) {
    if (std::ranges::equal(name, given)) return position;
    ++position;
  }
  site.fail<error>("{:?} is not one of: {}", given, names);
}

nb::object written(array x) { return nb::cast(Array{std::move(x)}); }

nb::object written(const dim& size) {
  return size.is_symbolic() ? nb::cast(size, nb::rv_policy::copy) : nb::int_(std::int64_t{size});
}

nb::object written(const shape& sizes) {
  nb::list entries;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) entries.append(written(sizes.dim(axis)));
  return nb::tuple(entries);
}

nb::object written(const std::string& text) {
  // The name of a source file need not be UTF-8.
  return nb::steal(
      checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace")));
}

}  // namespace jit::python
