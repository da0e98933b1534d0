// The C++ header without Eigen: answers, ownership and exceptions.
#include "check.h"

#include <cmath>
#include <proxfit.hpp>

using proxfit::Borrowed, proxfit::Data, proxfit::Matrix, proxfit::Model, proxfit::Options;
using proxfit::Span;
using Vector = std::vector<double>;

template <class T>
constexpr bool move_only = std::is_nothrow_move_constructible_v<T> && !std::is_copy_constructible_v<T>;
static_assert(move_only<Data> && move_only<Options> && move_only<Model>);
static_assert(std::is_convertible_v<Vector &, Borrowed<double>>);
static_assert(!std::is_convertible_v<Vector, Borrowed<double>>, "a temporary would dangle");

namespace {

const Vector identity{1, 0, 0, 0, 1, 0, 0, 0, 1};
const std::vector<int32_t> labels{0, 1, 2};

template <class Exception, class Body> Exception caught(Body body) {
  try {
    body();
  } catch (const Exception &exception) {
    return exception;
  }
  CHECK(!"an exception");
  std::abort();
}

void fits_and_predicts(const Matrix &x) {
  Data data(x, labels, 3);
  data.set_class_names({"a", "b", "c"});
  Options options{{PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_LASSO}, {PROXFIT_OPTION_TOL, 1e-12}};
  options.set_list(PROXFIT_OPTION_LAMBDA, {0.2, 0.1});
  const Model model = Model::from_bytes(proxfit::fit(data, options).to_bytes());
  const proxfit::Fit fit = model.at_lambda(0.1);

  CHECK(fit.index() == model.best().index() && model.text(PROXFIT_TEXT_CLASS, 1) == "b");
  CHECK(model.options().value(PROXFIT_OPTION_TOL) == 1e-12);
  NEAR(fit.weights()[4], std::log(14.0 / 3), 1e-5);
  NEAR(fit.probabilities(x)[0], 0.7, 1e-5);
  NEAR(fit.scores(data.x())[4], fit.sparse_weights()[1].value + fit.intercepts()[1], 1e-15);
  NEAR(fit.certified_radii(x, PROXFIT_NOISE_LINF)[0], 0.5, 1e-5);
  CHECK(fit.predict(x) == labels && fit.confusion(data) == identity);
  CHECK(fit.predict_row(Matrix::row_major(1, 3, {&identity[6], 3})) == 2);
  CHECK(fit.margin_bound(data, 0.05).vacuous && fit.trace().empty());
}

void errors_become_exceptions() {
  const auto error = caught<proxfit::Error>([] { Options().set(PROXFIT_OPTION_ALPHA, 2); });
  CHECK(error.code() == PROXFIT_ERROR_OPTION && std::string(error.what()).find("alpha") == 0);
  CHECK(caught<proxfit::Error>([] { Model::load("missing"); }).code() == PROXFIT_ERROR_IO);
  CHECK(caught<proxfit::Error>([] { Data::read("missing"); }).code() == PROXFIT_ERROR_IO);
  caught<proxfit::Error>([] { Matrix::csr(3, 3, labels, labels, {identity.data(), 3}); });
  caught<proxfit::Error>([] { proxfit::norm({}, identity, 2); });
}

void a_callback_may_throw() {
  const Data data(Matrix::row_major(3, 3, identity), labels, 3);
  int calls = 0;
  Options first{{PROXFIT_OPTION_N_LAMBDA, 5}};
  first.set_callback([&](const proxfit::Progress &) -> bool { throw ++calls; });
  Options options = std::move(first);
  CHECK(caught<int>([&] { proxfit::fit(data, options); }) == 1 && calls == 1);

  proxfit_selection selection{};
  selection.validation = data.get();
  CHECK(caught<int>([&] { proxfit::cross_validate(data, options, selection); }) == 2);
  options.set_callback(nullptr);
  CHECK(proxfit::cross_validate(data, options, selection).summary().folds == 1);

  Vector w(1);
  const auto refuse = [](Span<const double>, Span<double>) -> double { throw 7; };
  CHECK(caught<int>([&] { proxfit::minimise({}, 1, refuse, w, 1); }) == 7);
}

void kernels() {
  Vector v{3, -1, 0.5};
  proxfit::prox({}, v, 1, 0.5);
  CHECK((v == Vector{2, 0, 0}) && proxfit::penalty({}, v, 1) == 2);
  proxfit::project({}, v, 1, 1);
  NEAR(proxfit::norm({}, v, 1), 1, 1e-15);
  NEAR(proxfit::dual_norm({}, identity, 3), std::sqrt(3), 1e-15);

  const Data data(Matrix::row_major(3, 3, identity), labels, 3);
  const Options options;
  const auto loss = [&](Span<const double> w, Span<double> gradient) {
    return proxfit::mean_loss(options, data, {&w[0], 9}, {&w[9], 3}, {&gradient[0], 9}, {&gradient[9], 3});
  };
  Vector w(12);
  CHECK(proxfit::minimise(options, 0.1, loss, w, 3, 1).status == PROXFIT_STATUS_CONVERGED);
  NEAR(w[0], 1.2298, 1e-4);
}

} // namespace

int main() {
  const std::vector<size_t> starts{0, 1, 2, 3};
  const Vector ones{1, 1, 1};
  fits_and_predicts(Matrix::column_major(3, 3, identity));
  fits_and_predicts(Matrix::csr(3, 3, starts, labels, ones));
  fits_and_predicts(Matrix::csc(3, 3, starts, labels, ones));
  errors_become_exceptions();
  a_callback_may_throw();
  kernels();
}
