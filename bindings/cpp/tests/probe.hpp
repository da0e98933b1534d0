// Takes one good call of a function, and spoils it in every way that its arguments allow.
//
// Each spoiled call must fail with a message that names the cause, and change no array or output.
// Then each allocation of the good call fails in turn, which must give PROXFIT_ERROR_MEMORY, change
// nothing and leak nothing.
#ifndef PROBE_HPP
#define PROBE_HPP

#include "allocator.h"
#include "check.h"

#include <climits>
#include <cmath>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

// The bits of any argument.
union Value {
  template <class T> Value(T *value) : pointer(const_cast<void *>(static_cast<const void *>(value))) {}
  Value(std::nullptr_t) : pointer(nullptr) {}
  Value(int value) : size(static_cast<size_t>(value)) {}
  Value(size_t value) : size(value) {}
  Value(double value) : number(value) {}
  Value(proxfit_smooth value) : pointer(reinterpret_cast<void *>(value)) {}

  template <class T> T as() const {
    if constexpr (std::is_pointer_v<T>) return reinterpret_cast<T>(pointer);
    else if constexpr (std::is_floating_point_v<T>) return number;
    else return static_cast<T>(size);
  }

  void *pointer;
  size_t size;
  double number;
};

struct Fault {
  Value value;
  // The message must hold this.
  std::string cause;
};

struct Argument {
  Value good;
  std::vector<Fault> faults = {};
  // Frees what a successful call made.
  std::function<void()> release = [] {};
};

// Every array and output that the function under test can see, each in a block of its exact size.
inline std::vector<std::vector<char>> memory;

template <class T> T *keep(const std::vector<T> &items) {
  const char *bytes = reinterpret_cast<const char *>(items.data());
  memory.emplace_back(bytes, bytes + items.size() * sizeof(T));
  return reinterpret_cast<T *>(memory.back().data());
}

template <class T> T *keep_one(T item) { return keep<T>({item}); }

inline size_t refusals, failed_allocations;

using Call = std::function<int(const std::vector<Value> &, proxfit_error **)>;

inline void expect(bool holds, const std::string &call, const std::string &what) {
  if (!holds) check(0, what.c_str(), call.c_str(), 0);
}

inline void spoil_arguments(const std::string &name, const Call &call,
                            const std::vector<Argument> &arguments, const std::vector<Value> &good) {
  const auto before = memory;
  for (size_t at = 0; at < arguments.size(); at++) {
    for (const Fault &fault : arguments[at].faults) {
      const std::string where = name + ", argument " + std::to_string(at) + ", " + fault.cause;
      std::vector<Value> values = good;
      values[at] = fault.value;
      proxfit_error *error = nullptr;
      const int code = call(values, &error);
      const std::string message = proxfit_error_message(error);
      proxfit_error_free(error);
      expect(code != PROXFIT_OK && code != PROXFIT_ERROR_INTERNAL, where, message);
      expect(message.find(fault.cause) != message.npos, where, message);
      expect(call(values, nullptr) == code, where, "the same code without an error handle");
      fail_allocations(1, LONG_MAX);
      const int starved = call(values, &error);
      fail_allocations(0, 0);
      proxfit_error_free(error);
      expect(starved != PROXFIT_OK && memory == before, where, "nothing changes");
      refusals++;
    }
  }
}

// Ends with the good call.
inline void spoil_allocations(const std::string &name, const Call &call, const std::vector<Value> &good) {
  const auto before = memory;
  const long live = allocations_live();
  for (long first = 1;; first++) {
    for (const long last : {first, LONG_MAX}) {
      proxfit_error *error = nullptr;
      fail_allocations(first, last);
      const int code = call(good, &error);
      const bool reached = allocations_requested() >= first;
      fail_allocations(0, 0);
      expect(code == (reached ? PROXFIT_ERROR_MEMORY : PROXFIT_OK), name,
             "allocation " + std::to_string(first) + ": " + proxfit_error_message(error));
      if (!reached) return;
      proxfit_error_free(error);
      expect(memory == before && allocations_live() == live, name, "nothing changes or leaks");
      failed_allocations++;
    }
  }
}

// Files are opened by Rust's standard library, which aborts if it cannot allocate a name.
enum class Allocations { spoiled, left_alone };

inline void probe(const std::string &name, const Call &call, const std::vector<Argument> &arguments,
                  Allocations allocations) {
  // The test script compares these lines with the header, and after a crash the last one tells.
  printf("%s\n", name.c_str());
  fflush(stdout);
  std::vector<Value> good;
  for (const Argument &argument : arguments) good.push_back(argument.good);
  spoil_arguments(name, call, arguments, good);
  if (allocations == Allocations::spoiled) spoil_allocations(name, call, good);
  else expect(call(good, nullptr) == PROXFIT_OK, name, "the good call succeeds");
  for (const Argument &argument : arguments) argument.release();
  memory.clear();
}

template <class... Parameters, size_t... At>
Call erased(int (*function)(Parameters...), std::index_sequence<At...>) {
  return [function](const std::vector<Value> &values, proxfit_error **error) {
    CHECK(values.size() == sizeof...(At));
    return function(values[At].as<std::tuple_element_t<At, std::tuple<Parameters...>>>()..., error);
  };
}

template <class... Parameters> Call erased(int (*function)(Parameters...)) {
  return erased(function, std::make_index_sequence<sizeof...(Parameters) - 1>());
}

#define PROBE(function, ...) probe(#function, erased(function), {__VA_ARGS__}, Allocations::spoiled)
#define PROBE_FILE(function, ...)                                                                  \
  probe(#function, erased(function), {__VA_ARGS__}, Allocations::left_alone)

// ---- The kinds of argument ----------------------------------------------------------------------

inline Argument fixed(Value good) { return {good}; }

inline Argument pointer(const std::string &name, Value good) {
  return {good, {{nullptr, name + " is NULL"}}};
}

template <class T> Argument out(const std::string &name, size_t count = 1) {
  std::vector<T> items(count);
  std::memset(items.data(), 0x5a, count * sizeof(T));
  return pointer(name, keep(items));
}

template <class T> Argument out_handle(const std::string &name, void (*free)(T *)) {
  Argument argument = out<T *>(name);
  argument.release = [free, slot = argument.good.as<T **>()] { free(*slot); };
  return argument;
}

template <class T> Argument out_struct(const std::string &name) {
  T good{}, unset{}, garbage{};
  good.size = sizeof good;
  garbage.size = SIZE_MAX;
  const std::string size = name + "->size";
  return {keep_one(good), {{nullptr, name + " is NULL"}, {keep_one(unset), size}, {keep_one(garbage), size}}};
}

inline Argument numbers(const std::string &name, std::vector<double> values) {
  Argument argument = pointer(name, keep(values));
  argument.faults.push_back({argument.good.as<char *>() + 1, name + " is not aligned"});
  for (const double bad : {NAN, INFINITY}) {
    values.back() = bad;
    argument.faults.push_back({keep(values), std::isnan(bad) ? "NaN" : "inf"});
  }
  return argument;
}

inline Argument number(const std::string &name, double good) {
  return {good, {{double{NAN}, name + " is NaN"}, {-double{INFINITY}, name + " is -inf"}}};
}

// A count, whose message at 0 holds `when_zero`, and at SIZE_MAX `when_huge`.
inline Argument count(size_t good, const std::string &when_zero, const std::string &when_huge = "overflows") {
  return {good, {{0, when_zero}, {SIZE_MAX, when_huge}}};
}

inline Argument capacity(size_t needed) {
  return {needed, {{0, "capacity"}, {needed - 1, "capacity"}, {SIZE_MAX, "overflows"}}};
}

inline Argument position(const std::string &name, size_t past_the_end) {
  return {0, {{past_the_end, name + " is"}, {SIZE_MAX, name + " is"}}};
}

inline Argument choice(const std::string &name, int good) {
  return {good, {{-1, name + " is -1"}, {99, name + " is 99"}}};
}

// The 2 x 2 matrix ((1, 0), (-1, 2)) in sparse rows, and all its malformed kin.
inline Argument examples() {
  const auto narrow = keep<int32_t>;
  proxfit_matrix sparse{}, full{};
  full.rows = full.columns = 2;
  sparse = full;
  full.values = keep<double>({1, 0, -1, 2});
  full.count = 4;
  sparse.layout = PROXFIT_LAYOUT_CSR;
  sparse.values = keep<double>({1, -1, 2});
  sparse.count = 3;
  sparse.starts32 = narrow({0, 1, 3});
  sparse.indices32 = narrow({0, 0, 1});

  Argument argument = pointer("x", keep_one(sparse));
  proxfit_matrix x;
#define FAULT(base, change, cause) x = base, change, argument.faults.push_back({keep_one(x), cause})
  for (const proxfit_matrix &base : {sparse, full}) {
    FAULT(base, x.layout = 8, "layout is 8");
    FAULT(base, x.rows = 0, "empty");
    FAULT(base, x.columns = 0, "empty");
    FAULT(base, x.rows = SIZE_MAX, "overflows");
    FAULT(base, x.rows = size_t{1} << 40, "limit");
    FAULT(base, x.columns = size_t{1} << 40, "limit");
    FAULT(base, x.count = SIZE_MAX, "overflows");
    FAULT(base, x.count = 0, "values");
    FAULT(base, x.values = nullptr, "values is NULL");
    FAULT(base, x.values = keep<double>({1, 0, NAN, 2}), "NaN at row 1");
    FAULT(base, x.stride = 1, "stride");
  }
  FAULT(full, x.stride = 3, "too few");
  FAULT(full, x.stride = SIZE_MAX, "too few");
  FAULT(full, x.starts32 = sparse.starts32, "layout is dense");
  FAULT(sparse, x.starts32 = nullptr, "starts is NULL");
  FAULT(sparse, x.indices32 = nullptr, "indices is NULL");
  FAULT(sparse, x.starts64 = keep<int64_t>({0, 1, 3}), "both widths");
  FAULT(sparse, x.starts32 = narrow({-1, 1, 3}), "starts[0] is -1");
  FAULT(sparse, x.starts32 = narrow({0, -1, 3}), "starts[1] is -1");
  FAULT(sparse, x.starts32 = narrow({0, 9, 3}), "starts[2] is 3");
  FAULT(sparse, x.starts32 = narrow({0, 1, 4}), "starts[2] is 4");
  FAULT(sparse, x.indices32 = narrow({0, -1, 1}), "indices[1] is -1");
  FAULT(sparse, x.indices32 = narrow({0, 0, 2}), "indices[2] is 2");
  sparse.indices32 = nullptr;
  FAULT(sparse, x.indices64 = keep<int64_t>({0, 0, 4294967297}), "indices[2] is 4294967297");
#undef FAULT
  return argument;
}

#endif
