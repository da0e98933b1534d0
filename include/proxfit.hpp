// proxfit for C++17: move-only owners, views and exceptions over proxfit.h, which documents each
// call. Eigen's matrices are recognised by their members, so this header does not need Eigen.
// Anything that is not wrapped here is one line away: call(proxfit_xyz, model.get(), ...).

#ifndef PROXFIT_HPP
#define PROXFIT_HPP

#include "proxfit.h"

#include <exception>
#include <functional>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace proxfit {

class Error : public std::runtime_error {
public:
  Error(int code, const std::string &message) : std::runtime_error(message), code_(code) {}
  // A proxfit_code.
  int code() const noexcept { return code_; }

private:
  int code_;
};

namespace detail {

template <template <class> class Test, class T, class = void> constexpr bool has = false;
template <template <class> class Test, class T>
constexpr bool has<Test, T, std::void_t<Test<std::decay_t<T>>>> = true;
template <class T> using strides = decltype(+std::declval<T>().rowStride(), std::declval<T>().data());
template <class T> using starts = decltype(std::declval<T>().outerIndexPtr());
template <class T> using allocator = typename T::allocator_type;
template <class T> using plain = std::enable_if_t<std::is_same_v<T, typename T::PlainObject>>;
template <class T> using evaluated = typename T::PlainObject;
// A plain matrix, or a Ref, which may hold the values of the expression that it was made from.
template <class T> using holder = std::enable_if_t<std::is_convertible_v<evaluated<T> &, T>>;
template <class T> using nested = decltype(std::declval<const T &>().nestedExpression());
template <class T> using elements = decltype(std::tuple_size<T>::value);

// Whether a forwarded argument owns memory that ends with the statement.
template <class T>
constexpr bool temporary =
    !std::is_lvalue_reference_v<T> && (has<allocator, T> || has<plain, T> || has<elements, T>);

// Whether a forwarded Eigen object's arrays may end with the statement. A block of a temporary has
// the same type as a block of a named matrix, so of unnamed objects only maps and their blocks last.
template <class T> constexpr bool may_end() {
  if constexpr (std::is_lvalue_reference_v<T>) return false;
  else if constexpr (has<nested, T>) return may_end<std::decay_t<nested<std::decay_t<T>>>>();
  else return has<holder, T>;
}

// Whether an Eigen object has arrays that can be viewed.
template <class T> constexpr bool stored = has<strides, T> || has<starts, T>;

template <class T, class... Others> constexpr bool one_of = (std::is_same_v<T, Others> || ...);

template <auto Free> struct Deleter {
  template <class T> void operator()(T *handle) const noexcept { Free(handle); }
};

// An exception from a callback waits here while the library returns.
inline thread_local std::exception_ptr pending;

template <class Body> int stop_unless(Body body) noexcept {
  try {
    return body() ? 0 : 1;
  } catch (...) {
    pending = std::current_exception();
    return 1;
  }
}

template <class T> T sized() {
  T value{};
  value.size = sizeof value;
  return value;
}

} // namespace detail

// Calls a C function without its last argument, and throws if it fails.
template <class Function, class... Arguments> void call(Function function, Arguments... arguments) {
  proxfit_error *error = nullptr;
  const int code = function(arguments..., &error);
  const std::unique_ptr<proxfit_error, detail::Deleter<proxfit_error_free>> owner(error);
  if (detail::pending) std::rethrow_exception(std::exchange(detail::pending, nullptr));
  if (code != PROXFIT_OK) throw Error(code, proxfit_error_message(error));
}

// A view of anything with data() and size(). An Eigen matrix must be packed row after row.
template <class T> class Span {
public:
  Span() = default;
  Span(T *data, size_t size) : data_(data), size_(size) {}
  template <class Array, class = std::enable_if_t<std::is_convertible_v<
                             decltype(std::data(std::declval<Array &>())), T *>>>
  Span(Array &&array) : Span(std::data(array), static_cast<size_t>(std::size(array))) {
    if constexpr (detail::has<detail::strides, Array>) {
      if ((array.cols() > 1 && array.colStride() != 1) ||
          (array.rows() > 1 && array.rowStride() != array.cols()))
        throw Error(PROXFIT_ERROR_INPUT, "this matrix must be packed and row-major");
    }
  }
  T *data() const noexcept { return data_; }
  size_t size() const noexcept { return size_; }
  T &operator[](size_t at) const noexcept { return data_[at]; }

private:
  T *data_ = nullptr;
  size_t size_ = 0;
};

// A view that is kept. It refuses a temporary array, and owns a copy of an unnamed block or Ref.
template <class T> struct Borrowed : Span<const T> {
  Borrowed(const T *data, size_t size) : Span<const T>(data, size) {}
  template <class Array, class = std::enable_if_t<!detail::temporary<Array> &&
                                                  !std::is_same_v<std::decay_t<Array>, Borrowed> &&
                                                  std::is_convertible_v<Array, Span<const T>>>>
  Borrowed(Array &&array) : Span<const T>(array) {
    if constexpr (detail::may_end<Array>()) {
      auto copy = std::make_shared<const std::vector<T>>(this->data(), this->data() + this->size());
      Span<const T>::operator=(*copy);
      storage_ = std::move(copy);
    }
  }

private:
  friend class Matrix;
  friend class Data;
  std::shared_ptr<const void> storage_;
};

namespace detail {

template <class T, auto Free> class Owner {
public:
  // Takes over a handle from the C interface.
  explicit Owner(T *handle) noexcept : handle_(handle) {}
  T *get() noexcept { return handle_.get(); }
  const T *get() const noexcept { return handle_.get(); }
  T *release() noexcept { return handle_.release(); }

private:
  std::unique_ptr<T, Deleter<Free>> handle_;
};

// Calls a function whose one output is a handle. A callback may throw though the call succeeds.
template <class T, auto Free, class Function, class... Arguments>
T *create(Function function, Arguments... arguments) {
  T *handle = nullptr;
  try {
    call(function, arguments..., &handle);
  } catch (...) {
    Free(handle);
    throw;
  }
  return handle;
}

template <class T, class Function, class... Arguments>
T value(Function function, Arguments... arguments) {
  T out{};
  if constexpr (std::is_class_v<T>) out = sized<T>();
  call(function, arguments..., &out);
  return out;
}

template <class T, class Function, class... Arguments>
std::vector<T> array(size_t count, Function function, Arguments... arguments) {
  std::vector<T> out(count);
  call(function, arguments..., out.data(), count);
  return out;
}

inline std::vector<const char *> pointers(const std::vector<std::string> &names) {
  std::vector<const char *> out;
  for (const std::string &name : names) {
    if (name.find('\0') != name.npos) throw Error(PROXFIT_ERROR_INPUT, "a name holds a NUL");
    out.push_back(name.c_str());
  }
  return out;
}

inline size_t rows(size_t count, size_t columns) {
  if (columns > 0 && count % columns == 0) return count / columns;
  throw Error(PROXFIT_ERROR_INPUT, "w has " + std::to_string(count) + " values, which do not fill " +
                                       std::to_string(columns) + " columns");
}

} // namespace detail

// A view of examples by features. It copies nothing that has a name of its own.
class Matrix {
  template <class... Arrays>
  using Lasting = std::enable_if_t<(!(detail::temporary<Arrays> || detail::may_end<Arrays>()) && ...)>;

public:
  Matrix(const proxfit_matrix &view) : view_(view) {}

  // From an Eigen matrix, vector, map or block: dense, or sparse and compressed. It owns a copy of a
  // temporary matrix, of an unnamed block or Ref, and of an expression that has no arrays to view.
  template <class X, class = std::enable_if_t<detail::stored<X> || detail::has<detail::evaluated, X>>>
  Matrix(X &&x) {
    if constexpr (detail::stored<X> && !detail::may_end<X>()) {
      view(x);
    } else {
      auto copy = std::make_shared<detail::evaluated<std::decay_t<X>>>(std::forward<X>(x));
      view(*copy);
      storage_ = std::move(copy);
    }
    is_sparse_column_ = std::decay_t<X>::ColsAtCompileTime == 1 && (view_.starts32 || view_.starts64);
  }

  Matrix(const Matrix &other) noexcept { *this = other; }
  Matrix &operator=(const Matrix &other) noexcept {
    view_ = other.view_;
    storage_ = other.storage_;
    is_sparse_column_ = other.is_sparse_column_;
    vector_starts_[1] = other.vector_starts_[1];
    if (view_.starts64 == other.vector_starts_) view_.starts64 = vector_starts_;
    return *this;
  }

  static Matrix row_major(size_t rows, size_t columns, Borrowed<double> values) {
    return Matrix(PROXFIT_LAYOUT_ROW_MAJOR, rows, columns, values);
  }
  static Matrix column_major(size_t rows, size_t columns, Borrowed<double> values) {
    return Matrix(PROXFIT_LAYOUT_COLUMN_MAJOR, rows, columns, values);
  }
  // `starts` and `indices` hold integers of 32 or 64 bits. A Span of part of `starts` gives a block.
  template <class Starts, class Indices, class = Lasting<Starts, Indices>>
  static Matrix csr(size_t rows, size_t columns, Starts &&starts, Indices &&indices,
                    Borrowed<double> values) {
    return Matrix(PROXFIT_LAYOUT_CSR, rows, columns, values).index(rows, starts, indices);
  }
  template <class Starts, class Indices, class = Lasting<Starts, Indices>>
  static Matrix csc(size_t rows, size_t columns, Starts &&starts, Indices &&indices,
                    Borrowed<double> values) {
    return Matrix(PROXFIT_LAYOUT_CSC, rows, columns, values).index(columns, starts, indices);
  }

  // The same four for floats.
  template <class = void> static Matrix row_major(size_t rows, size_t columns, Borrowed<float> values) {
    return Matrix(PROXFIT_LAYOUT_ROW_MAJOR, rows, columns, values);
  }
  template <class = void> static Matrix column_major(size_t rows, size_t columns, Borrowed<float> values) {
    return Matrix(PROXFIT_LAYOUT_COLUMN_MAJOR, rows, columns, values);
  }
  template <class Starts, class Indices, class Floats, class = Lasting<Starts, Indices>,
            class = std::enable_if_t<std::is_convertible_v<Floats, Borrowed<float>>>>
  static Matrix csr(size_t rows, size_t columns, Starts &&starts, Indices &&indices, Floats &&values) {
    return Matrix(PROXFIT_LAYOUT_CSR, rows, columns, Borrowed<float>(std::forward<Floats>(values)))
        .index(rows, starts, indices);
  }
  template <class Starts, class Indices, class Floats, class = Lasting<Starts, Indices>,
            class = std::enable_if_t<std::is_convertible_v<Floats, Borrowed<float>>>>
  static Matrix csc(size_t rows, size_t columns, Starts &&starts, Indices &&indices, Floats &&values) {
    return Matrix(PROXFIT_LAYOUT_CSC, rows, columns, Borrowed<float>(std::forward<Floats>(values)))
        .index(columns, starts, indices);
  }

  const proxfit_matrix *get() const noexcept { return &view_; }
  size_t rows() const {
    size_t rows = view_.rows, features, classes;
    if (view_.data) call(proxfit_data_shape, view_.data, &rows, &features, &classes);
    return rows;
  }

private:
  friend class Data;
  friend class Fit;

  template <class Value>
  Matrix(int layout, size_t rows, size_t columns, const Borrowed<Value> &values)
      : storage_(values.storage_) {
    hold(layout, values.data());
    view_.rows = rows;
    view_.columns = columns;
    view_.count = values.size();
  }
  void hold(int layout, const double *values) { view_.layout = layout, view_.values = values; }
  void hold(int layout, const float *values) {
    view_.layout = layout + PROXFIT_LAYOUT_ROW_MAJOR_F32, view_.values = values;
  }
  template <class Eigen> void view(const Eigen &x) {
    view_.rows = static_cast<size_t>(x.rows());
    view_.columns = static_cast<size_t>(x.cols());
    if constexpr (detail::has<detail::starts, Eigen>) view_sparse(x);
    else if (x.size() > 0) view_dense(x);
  }
  template <class Eigen> void view_sparse(const Eigen &x) {
    if (!x.isCompressed()) throw Error(PROXFIT_ERROR_INPUT, "x needs makeCompressed()");
    hold(Eigen::IsRowMajor ? PROXFIT_LAYOUT_CSR : PROXFIT_LAYOUT_CSC, x.valuePtr());
    point(x.innerIndexPtr(), view_.indices32, view_.indices64);
    if (x.outerIndexPtr()) {
      // A block's starts count from the beginning of its parent's arrays.
      view_.count = static_cast<size_t>(x.outerIndexPtr()[x.outerSize()]);
      point(x.outerIndexPtr(), view_.starts32, view_.starts64);
    } else {
      vector_starts_[1] = x.nonZeros();
      view_.count = static_cast<size_t>(x.nonZeros());
      view_.starts64 = vector_starts_;
    }
  }
  template <class Eigen> void view_dense(const Eigen &x) {
    const auto down = x.rows() == 1 ? 1 : x.rowStride(), across = x.cols() == 1 ? 1 : x.colStride();
    if (down < 1 || across < 1 || (down > 1 && across > 1))
      throw Error(PROXFIT_ERROR_INPUT, "x must have packed rows or packed columns");
    const bool by_row = across == 1 && down >= x.cols();
    hold(by_row ? PROXFIT_LAYOUT_ROW_MAJOR : PROXFIT_LAYOUT_COLUMN_MAJOR, x.data());
    view_.stride = static_cast<size_t>(by_row ? down : across);
    view_.count = static_cast<size_t>((x.rows() - 1) * down + (x.cols() - 1) * across + 1);
  }
  // The same arrays, read the other way.
  proxfit_matrix transposed() const noexcept {
    proxfit_matrix view = view_;
    std::swap(view.rows, view.columns);
    // Layouts come in pairs: by row, then by column.
    view.layout ^= 1;
    return view;
  }
  template <class Index>
  static void point(const Index *at, const int32_t *&narrow, const int64_t *&wide) {
    static_assert(std::is_integral_v<Index> && (sizeof *at == 4 || sizeof *at == 8));
    if constexpr (sizeof *at == 4) narrow = reinterpret_cast<const int32_t *>(at);
    if constexpr (sizeof *at == 8) wide = reinterpret_cast<const int64_t *>(at);
  }
  template <class Starts, class Indices>
  Matrix index(size_t lines, Starts &starts, Indices &indices) {
    if (static_cast<size_t>(std::size(starts)) != lines + 1)
      throw Error(PROXFIT_ERROR_INPUT, "starts needs " + std::to_string(lines + 1) + " values");
    if (static_cast<size_t>(std::size(indices)) != view_.count)
      throw Error(PROXFIT_ERROR_INPUT, "indices and values differ in length");
    point(std::data(starts), view_.starts32, view_.starts64);
    point(std::data(indices), view_.indices32, view_.indices64);
    return *this;
  }

  proxfit_matrix view_{};
  std::shared_ptr<const void> storage_;
  // A vector by its type, unlike a sparse matrix that happens to have one column.
  bool is_sparse_column_ = false;
  // Eigen's SparseVector has no starts of its own.
  int64_t vector_starts_[2] = {0, 0};
};

// A Matrix for the length of one call, which even a temporary outlasts without a copy.
struct Examples : Matrix {
  template <class X, class = std::enable_if_t<std::is_convertible_v<const X &, Matrix>>>
  Examples(const X &x) : Matrix(x) {}
};

// What the shards of one data set have in common, as in proxfit_schema.
struct Schema {
  std::vector<std::string> classes;
  size_t features = 0;
  bool numeric = false, zero_based = false, multi_label = false;
};

// Labelled examples. The arrays that it is given must outlive it, apart from those that are copied.
class Data : public detail::Owner<proxfit_data, proxfit_data_free> {
public:
  using Owner::Owner;
  template <class X, class = std::enable_if_t<!detail::temporary<X>>>
  Data(X &&x, Borrowed<int32_t> labels, size_t classes) : Owner(nullptr) {
    auto kept = std::make_unique<const Matrix>(std::forward<X>(x));
    *this = Data(detail::create<proxfit_data, proxfit_data_free>(
        proxfit_data_new, kept->get(), labels.data(), labels.size(), classes));
    x_ = std::move(kept);
    labels_ = labels.storage_;
  }
  // Row i has the labels from labels[starts[i]] up to labels[starts[i + 1]].
  template <class X, class = std::enable_if_t<!detail::temporary<X>>>
  static Data multi_label(X &&x, Borrowed<size_t> starts, Borrowed<int32_t> labels, size_t classes) {
    auto kept = std::make_unique<const Matrix>(std::forward<X>(x));
    if (starts.size() != kept->rows() + 1)
      throw Error(PROXFIT_ERROR_INPUT, "starts needs " + std::to_string(kept->rows() + 1) + " values");
    Data data(detail::create<proxfit_data, proxfit_data_free>(
        proxfit_data_new_multi_label, kept->get(), starts.data(), labels.data(), labels.size(), classes));
    data.x_ = std::move(kept);
    data.starts_ = starts.storage_;
    data.labels_ = labels.storage_;
    return data;
  }
  // An svmlight file. With a model, it has that model's index base and classes, and may lack labels.
  static Data read(const std::string &path, bool zero_based = false,
                   const proxfit_model *model = nullptr) {
    return Data(detail::create<proxfit_data, proxfit_data_free>(proxfit_data_read, path.c_str(),
                                                                zero_based, model));
  }
  // An svmlight file whose lines start with sets of labels, and the same from memory.
  static Data read_multi_label(const std::string &path, bool zero_based = false) {
    return Data(detail::create<proxfit_data, proxfit_data_free>(proxfit_data_read_multi_label,
                                                                path.c_str(), zero_based));
  }
  static Data parse_multi_label(std::string_view text, bool zero_based = false) {
    return Data(detail::create<proxfit_data, proxfit_data_free>(proxfit_data_parse_multi_label,
                                                                text.data(), text.size(), zero_based));
  }
  // One of several svmlight files that make up a data set.
  static Data read_shard(const std::string &path, const Schema &schema) {
    const auto names = detail::pointers(schema.classes);
    auto given = detail::sized<proxfit_schema>();
    given.names = names.data(), given.classes = names.size(), given.features = schema.features;
    given.numeric = schema.numeric, given.zero_based = schema.zero_based;
    given.multi_label = schema.multi_label;
    return Data(detail::create<proxfit_data, proxfit_data_free>(proxfit_data_read_shard,
                                                                path.c_str(), &given));
  }

  Data &set_weights(Borrowed<double> weights) {
    call(proxfit_data_set_weights, get(), weights.data(), weights.size());
    weights_ = weights.storage_;
    return *this;
  }
  Data &set_offsets(Borrowed<double> offsets) {
    call(proxfit_data_set_offsets, get(), offsets.data(), offsets.size());
    offsets_ = offsets.storage_;
    return *this;
  }
  // Rows that follow one another with the same number are the classes of one observation of counts.
  Data &set_observations(Borrowed<int32_t> observations) {
    call(proxfit_data_set_observations, get(), observations.data(), observations.size());
    observations_ = observations.storage_;
    return *this;
  }
  Data &set_class_names(const std::vector<std::string> &names, bool numeric = false) {
    call(proxfit_data_set_class_names, get(), detail::pointers(names).data(), names.size(), numeric);
    return *this;
  }
  Data &set_feature_names(const std::vector<std::string> &names) {
    call(proxfit_data_set_feature_names, get(), detail::pointers(names).data(), names.size());
    return *this;
  }
  Matrix x() const & {
    proxfit_matrix view{};
    view.data = get();
    return view;
  }
  Matrix x() && {
    auto kept = std::make_shared<const Data>(std::move(*this));
    Matrix view = kept->x();
    view.storage_ = std::move(kept);
    return view;
  }
  // A bare handle cannot take copies with it.
  proxfit_data *release() {
    if ((x_ && (x_->storage_ || x_->view_.starts64 == x_->vector_starts_)) || starts_ || labels_ ||
        weights_ || offsets_ || observations_)
      throw Error(PROXFIT_ERROR_INPUT,
                  "this Data owns arrays that its handle needs; use get(), or make it from named matrices");
    return Owner::release();
  }

private:
  std::unique_ptr<const Matrix> x_;
  std::shared_ptr<const void> starts_, labels_, weights_, offsets_, observations_;
};

struct Progress {
  size_t done, total;
  double lambda;
};

// An option and its value. A value of an enumeration throws unless it belongs to the option.
class Setting {
public:
  template <class T, class = std::enable_if_t<std::is_convertible_v<T, double>>>
  Setting(proxfit_option option, T value) : option_(option), value_(static_cast<double>(value)) {
    if constexpr (detail::one_of<T, proxfit_code, proxfit_layout, proxfit_option, proxfit_status,
                                 proxfit_measure, proxfit_enum, proxfit_text, proxfit_noise,
                                 proxfit_noise_set, proxfit_choice, proxfit_format, proxfit_precision>)
      refuse("a value of that enumeration");
  }
  Setting(proxfit_option option, proxfit_penalty value)
      : Setting(option, value, PROXFIT_OPTION_PENALTY, "a proxfit_penalty") {}
  Setting(proxfit_option option, proxfit_by value)
      : Setting(option, value, PROXFIT_OPTION_BY, "a proxfit_by") {}
  Setting(proxfit_option option, proxfit_loss value)
      : Setting(option, value, PROXFIT_OPTION_LOSS, "a proxfit_loss") {}
  Setting(proxfit_option option, proxfit_solver value)
      : Setting(option, value, PROXFIT_OPTION_SOLVER, "a proxfit_solver") {}

private:
  friend class Options;
  Setting(proxfit_option option, int value, proxfit_option owner, const char *type)
      : option_(option), value_(value) {
    if (option != owner) refuse(type);
  }
  [[noreturn]] void refuse(const char *what) const {
    const std::string name = detail::value<const char *>(proxfit_name, PROXFIT_ENUM_OPTION, option_);
    throw Error(PROXFIT_ERROR_OPTION, "the option " + name + " does not take " + what);
  }

  proxfit_option option_;
  double value_;
};

class Options : public detail::Owner<proxfit_options, proxfit_options_free> {
public:
  using Owner::Owner;
  Options() : Owner(detail::create<proxfit_options, proxfit_options_free>(proxfit_options_new)) {}
  // Options{{PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_LASSO}, {PROXFIT_OPTION_LAMBDA, 0.1}}
  Options(std::initializer_list<Setting> settings) : Options() {
    for (const Setting &setting : settings) apply(setting);
  }

  template <class T = double> Options &set(proxfit_option option, const T &value) {
    return apply({option, value});
  }
  Options &set_list(proxfit_option option, const std::vector<double> &values) {
    call(proxfit_options_set_list, get(), option, values.data(), values.size());
    return *this;
  }
  // The same for whole numbers, such as groups, and for penalties to compare.
  template <class T> Options &set_list(proxfit_option option, const std::vector<T> &values) {
    std::vector<double> numbers;
    for (const T value : values) numbers.push_back(Setting(option, value).value_);
    return set_list(option, numbers);
  }
  template <class T> Options &set_list(proxfit_option option, std::initializer_list<T> values) {
    return set_list(option, std::vector<T>(values));
  }
  Options &unset(proxfit_option option) {
    call(proxfit_options_unset, get(), option);
    return *this;
  }
  double value(proxfit_option option) const {
    return detail::value<double>(proxfit_options_get, get(), option);
  }
  std::vector<double> list(proxfit_option option) const {
    const double *values = nullptr;
    const auto count = detail::value<size_t>(proxfit_options_get_list, get(), option, &values);
    return std::vector<double>(values, values + count);
  }
  // Fits start from a copy of this model. A null pointer removes it.
  Options &set_warm_start(const proxfit_model *model) {
    call(proxfit_options_set_warm_start, get(), model);
    return *this;
  }
  // The callback returns true to go on. If it throws, the fit stops and the caller catches that.
  using Callback = std::function<bool(const Progress &)>;
  Options &set_callback(Callback callback) {
    auto kept = std::make_unique<Callback>(std::move(callback));
    call(proxfit_options_set_callback, get(), *kept ? report : proxfit_callback{}, kept.get());
    callback_ = std::move(kept);
    return *this;
  }

private:
  Options &apply(const Setting &setting) {
    call(proxfit_options_set, get(), setting.option_, setting.value_);
    return *this;
  }
  static int report(const proxfit_progress *progress, void *callback) {
    return detail::stop_unless([&] {
      Progress now{};
      call(proxfit_progress_get, progress, &now.done, &now.total, &now.lambda);
      return (*static_cast<Callback *>(callback))(now);
    });
  }
  std::unique_ptr<Callback> callback_;
};

// One non-zero entry of W. It unpacks as [feature, column, value].
struct Weight {
  size_t feature, column;
  double value;
  // The class whose score it adds to. If two classes share a column, it belongs to the second.
  int32_t label = 0;

  template <size_t At> auto &get() & { return std::get<At>(std::tie(feature, column, value)); }
  template <size_t At> auto &get() const & { return std::get<At>(std::tie(feature, column, value)); }
  template <size_t At> auto &&get() && { return std::move(get<At>()); }
};

// The classifier at one lambda. The model must outlive it.
class Fit {
public:
  Fit(const proxfit_model *model, size_t index)
      : model_(model), index_(index),
        summary_(detail::value<proxfit_summary>(proxfit_model_summary, model)),
        point_(one<proxfit_point>(proxfit_model_point)) {}

  size_t index() const noexcept { return index_; }
  // Lambda, objective, gap, status and the like.
  const proxfit_point &point() const noexcept { return point_; }
  // Whether the fit met its tolerance.
  bool converged() const noexcept { return point_.converged; }

  std::vector<double> intercepts() const { return many(summary_.columns, proxfit_model_intercepts); }
  std::vector<double> weights() const {
    return many(summary_.features * summary_.columns, proxfit_model_weights);
  }
  std::vector<Weight> sparse_weights() const {
    const size_t count = point_.nonzeros;
    std::vector<size_t> features(count), columns(count);
    const auto values = many(count, proxfit_model_sparse_weights, features.data(), columns.data());
    std::vector<Weight> out(count);
    for (size_t at = 0; at < count; at++) {
      const auto label = static_cast<int32_t>(columns[at] + summary_.classes - summary_.columns);
      out[at] = {features[at], columns[at], values[at], label};
    }
    return out;
  }
  std::vector<double> trace() const { return many(point_.trace_length, proxfit_model_trace); }

  std::vector<int32_t> predict(const Examples &examples, Span<const double> offsets = {}) const {
    const Matrix x = by_row(examples);
    return many<int32_t>(x.rows(), proxfit_predict, x.get(), offsets.data(), offsets.size());
  }
  // The class of one example, given as a row or as a column vector. It allocates nothing.
  int32_t predict_row(const Examples &x, Span<const double> offsets = {}) const {
    int32_t label = 0;
    const bool is_column = x.get()->columns == 1 && x.get()->rows > 1 && summary_.features != 1;
    const proxfit_matrix row = is_column ? x.transposed() : *x.get();
    call(proxfit_predict, model_, index_, &row, offsets.data(), offsets.size(), &label, 1u);
    return label;
  }
  // For a multi-label model: 1 where an example has a label and otherwise 0, in examples by classes.
  std::vector<int32_t> predict_labels(const Examples &examples, Span<const double> offsets = {}) const {
    const Matrix x = by_row(examples);
    return many<int32_t>(x.rows() * summary_.classes, proxfit_predict_labels, x.get(), offsets.data(),
                         offsets.size());
  }
  std::vector<double> scores(const Examples &examples, Span<const double> offsets = {}) const {
    const Matrix x = by_row(examples);
    return many(x.rows() * summary_.classes, proxfit_predict_scores, x.get(), offsets.data(),
                offsets.size());
  }
  std::vector<double> probabilities(const Examples &examples, Span<const double> offsets = {}) const {
    const Matrix x = by_row(examples);
    return many(x.rows() * summary_.classes, proxfit_predict_probabilities, x.get(), offsets.data(),
                offsets.size());
  }

  proxfit_metrics assess(const Data &data) const {
    return one<proxfit_metrics>(proxfit_assess, data.get());
  }
  // Four values for each class or label: its examples, precision, recall and F1.
  std::vector<double> assess_classes(const Data &data) const {
    return many(4 * assess(data).classes, proxfit_assess_classes, data.get());
  }
  std::vector<double> confusion(const Data &data) const {
    const size_t classes = assess(data).classes;
    return many(classes * classes, proxfit_assess_confusion, data.get());
  }
  // For two classes, a pair for each distinct score: the rates of false and of true positives.
  std::vector<double> roc(const Data &data) const {
    size_t examples = 0, features = 0, classes = 0, points = 0;
    call(proxfit_data_shape, data.get(), &examples, &features, &classes);
    std::vector<double> rates(2 * examples);
    call(proxfit_assess_roc, model_, index_, data.get(), rates.data(), rates.size(), &points);
    rates.resize(2 * points);
    return rates;
  }
  std::vector<double> certified_radii(const Examples &examples, proxfit_noise noise,
                                      Span<const double> offsets = {}) const {
    const Matrix x = by_row(examples);
    return many(x.rows(), proxfit_certified_radii, x.get(), offsets.data(), offsets.size(), noise,
                nullptr);
  }
  proxfit_bound margin_bound(const Data &training, double delta) const {
    return one<proxfit_bound>(proxfit_bound_margin, training.get(), delta);
  }

  // This fit alone, as a C header, JSON or the bytes of a model file. Only a header takes a prefix,
  // which is "model" if empty, and a precision.
  std::string export_string(proxfit_format format, const std::string &prefix = {},
                            proxfit_precision precision = PROXFIT_PRECISION_DOUBLE) const {
    const proxfit_export how = export_as(format, prefix, precision);
    size_t count = one<size_t>(proxfit_model_export, &how, nullptr, 0u);
    std::string bytes(count, '\0');
    call(proxfit_model_export, model_, index_, &how, bytes.data(), bytes.size(), &count);
    return bytes;
  }
  // It replaces only an empty file, or one that proxfit wrote in the same format.
  void export_file(const std::string &path, proxfit_format format, const std::string &prefix = {},
                   proxfit_precision precision = PROXFIT_PRECISION_DOUBLE) const {
    const proxfit_export how = export_as(format, prefix, precision);
    call(proxfit_model_export_file, model_, index_, &how, path.c_str());
  }

private:
  static proxfit_export export_as(proxfit_format format, const std::string &prefix,
                                  proxfit_precision precision) {
    if (prefix.find('\0') != prefix.npos) throw Error(PROXFIT_ERROR_OPTION, "prefix holds a NUL");
    auto how = detail::sized<proxfit_export>();
    how.format = format;
    how.precision = precision;
    how.prefix = prefix.empty() ? nullptr : prefix.c_str();
    return how;
  }
  // The library would read a sparse column vector as many examples, and pad each with zeros.
  Matrix by_row(const Matrix &x) const {
    if (!x.is_sparse_column_ || summary_.features == 1) return *x.get();
    if (x.rows() == summary_.features) return x.transposed();
    throw Error(PROXFIT_ERROR_INPUT, "x is a sparse column vector of length " + std::to_string(x.rows()) +
                                         ", but the model has " + std::to_string(summary_.features) +
                                         " features");
  }
  template <class T, class Function, class... Arguments>
  T one(Function function, Arguments... arguments) const {
    return detail::value<T>(function, model_, index_, arguments...);
  }
  template <class T = double, class Function, class... Arguments>
  std::vector<T> many(size_t count, Function function, Arguments... arguments) const {
    return detail::array<T>(count, function, model_, index_, arguments...);
  }

  const proxfit_model *model_;
  size_t index_;
  proxfit_summary summary_;
  proxfit_point point_;
};

class Model : public detail::Owner<proxfit_model, proxfit_model_free> {
public:
  using Owner::Owner;
  // From any C function whose one output is a model.
  template <class Function, class... Arguments>
  static Model from(Function function, Arguments... arguments) {
    return Model(detail::create<proxfit_model, proxfit_model_free>(function, arguments...));
  }
  static Model load(const std::string &path) { return from(proxfit_model_load, path.c_str()); }
  static Model from_bytes(Span<const unsigned char> bytes) {
    return from(proxfit_model_from_bytes, bytes.data(), bytes.size());
  }
  static Model from_bytes(std::string_view bytes) {
    return from(proxfit_model_from_bytes, bytes.data(), bytes.size());
  }

  static void check_save_path(const std::string &path) {
    call(proxfit_model_check_save_path, path.c_str());
  }
  void save(const std::string &path) const { call(proxfit_model_save, get(), path.c_str()); }
  std::vector<unsigned char> to_bytes() const {
    size_t count = detail::value<size_t>(proxfit_model_to_bytes, get(), nullptr, 0u);
    std::vector<unsigned char> bytes(count);
    call(proxfit_model_to_bytes, get(), bytes.data(), bytes.size(), &count);
    return bytes;
  }

  proxfit_summary summary() const {
    return detail::value<proxfit_summary>(proxfit_model_summary, get());
  }
  Options options() const {
    return Options(
        detail::create<proxfit_options, proxfit_options_free>(proxfit_model_options, get()));
  }
  // The settings that cross-validation compared. It is empty if there was only one.
  std::vector<proxfit_setting> settings() const {
    std::vector<proxfit_setting> out(summary().settings);
    for (size_t item = 0; item < out.size(); item++)
      out[item] = detail::value<proxfit_setting>(proxfit_model_setting, get(), item);
    return out;
  }
  // The strengths of refit that cross-validation compared, after no refit. It may be empty.
  std::vector<proxfit_refit> refits() const {
    std::vector<proxfit_refit> out(summary().refits);
    for (size_t item = 0; item < out.size(); item++)
      out[item] = detail::value<proxfit_refit>(proxfit_model_refit, get(), item);
    return out;
  }
  std::string text(proxfit_text list, size_t item) const {
    const char *text = nullptr;
    const auto length = detail::value<size_t>(proxfit_model_text, get(), list, item, &text);
    return std::string(text, length);
  }
  // A feature's standard deviation in the training data, or NaN.
  double deviation(size_t feature) const {
    return detail::value<double>(proxfit_model_deviations, get(), &feature, 1u);
  }
  // A model with a fit at each of these lambdas, as for proxfit_model_interpolate.
  Model interpolated(const std::vector<double> &lambdas) const {
    return from(proxfit_model_interpolate, get(), lambdas.data(), lambdas.size());
  }
  // Sets what best() gives for a cross-validated model.
  Model &set_choice(proxfit_choice choice) & {
    call(proxfit_model_set_choice, get(), choice);
    return *this;
  }

  Fit operator[](size_t index) const & { return Fit(get(), index); }
  Fit at_lambda(double lambda) const & {
    return Fit(get(), detail::value<size_t>(proxfit_model_find, get(), lambda));
  }
  // Cross-validation's choice, or the end of a path whose end you set or that reached its budget.
  // Otherwise it throws, since the end of a default path overfits.
  Fit best() const & {
    size_t index = 0;
    try {
      call(proxfit_model_default_index, get(), &index);
    } catch (const Error &error) {
      if (!get() || error.code() != PROXFIT_ERROR_INPUT) throw;
      throw Error(error.code(), error.what() + std::string(": use cross_validate, at_lambda or last"));
    }
    return Fit(get(), index);
  }
  // The fit at the smallest lambda.
  Fit last() const & { return Fit(get(), summary().lambdas - 1); }
  Fit operator[](size_t) const && = delete;
  Fit at_lambda(double) const && = delete;
  Fit best() const && = delete;
  Fit last() const && = delete;
};

inline Model fit(const Data &data, const Options &options = {}) {
  return Model::from(proxfit_fit, data.get(), options.get());
}

// The selection's `size` is set for you.
inline Model cross_validate(const Data &data, const Options &options = {},
                            proxfit_selection selection = {}) {
  selection.size = sizeof selection;
  return Model::from(proxfit_cross_validate, data.get(), options.get(), &selection);
}

// ---- Kernels. A matrix w is stored row after row, in so many columns. ---------------------------

inline double penalty(const Options &options, Span<const double> w, size_t columns) {
  const size_t rows = detail::rows(w.size(), columns);
  return detail::value<double>(proxfit_penalty_value, options.get(), w.data(), rows, columns);
}

inline double norm(const Options &options, Span<const double> w, size_t columns) {
  const size_t rows = detail::rows(w.size(), columns);
  return detail::value<double>(proxfit_norm_value, options.get(), w.data(), rows, columns);
}

inline double dual_norm(const Options &options, Span<const double> w, size_t columns) {
  const size_t rows = detail::rows(w.size(), columns);
  return detail::value<double>(proxfit_norm_dual, options.get(), w.data(), rows, columns);
}

inline void prox(const Options &options, Span<double> w, size_t columns, double strength) {
  const size_t rows = detail::rows(w.size(), columns);
  call(proxfit_penalty_prox, options.get(), w.data(), rows, columns, strength);
}

inline void project(const Options &options, Span<double> w, size_t columns, double radius) {
  const size_t rows = detail::rows(w.size(), columns);
  call(proxfit_norm_project, options.get(), w.data(), rows, columns, radius);
}

// Returns the mean loss of the model (w, b), and writes its gradients.
inline double mean_loss(const Options &options, const Data &data, Span<const double> w,
                        Span<const double> b, Span<double> w_gradient, Span<double> b_gradient) {
  if (w_gradient.size() != w.size() || b_gradient.size() != b.size())
    throw Error(PROXFIT_ERROR_INPUT, "each gradient must have the size of its argument");
  double value = 0;
  call(proxfit_loss_mean, options.get(), data.get(), w.data(), b.data(),
       detail::rows(w.size(), b.size()), b.size(), &value, w_gradient.data(), b_gradient.data());
  return value;
}

// smooth(Span<const double> w, Span<double> gradient) returns the value. It may throw.
template <class Smooth>
proxfit_minimum minimise(const Options &options, double lambda, Smooth smooth, Span<double> w,
                         size_t columns, size_t free_rows = 0) {
  const proxfit_smooth evaluate = [](const double *at, size_t count, double *value,
                                     double *gradient, void *user) {
    return detail::stop_unless([&] {
      auto &function = *static_cast<Smooth *>(user);
      *value = function(Span<const double>(at, count), Span<double>(gradient, count));
      return true;
    });
  };
  return detail::value<proxfit_minimum>(proxfit_minimise, options.get(), lambda, evaluate, &smooth,
                                        w.data(), detail::rows(w.size(), columns), columns,
                                        free_rows);
}

} // namespace proxfit

template <> struct std::tuple_size<proxfit::Weight> : std::integral_constant<size_t, 3> {};
template <size_t At>
struct std::tuple_element<At, proxfit::Weight> : std::tuple_element<At, std::tuple<size_t, size_t, double>> {};

#endif
