// The C++ header without Eigen: answers, ownership and exceptions.
#include "exceptions.hpp"

#include <cmath>
#include <fstream>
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

void write(const char *path, const char *text) { CHECK(std::ofstream(path) << text); }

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

void a_value_of_an_enumeration_must_belong_to_its_option() {
  CHECK(refusal([] { Options{{PROXFIT_OPTION_PENALTY, PROXFIT_LOSS_HINGE}}; }) ==
        "the option penalty does not take a proxfit_loss");
  CHECK(refusal([] { Options().set(PROXFIT_OPTION_LOSS, PROXFIT_PENALTY_LASSO); }) ==
        "the option loss does not take a proxfit_penalty");
  CHECK(refusal([] { Options{{PROXFIT_OPTION_LAMBDA, PROXFIT_SOLVER_FISTA}}; }) ==
        "the option lambda does not take a proxfit_solver");
  CHECK(refusal([] { Options().set(PROXFIT_OPTION_SOLVER, PROXFIT_BY_FEATURE); }) ==
        "the option solver does not take a proxfit_by");
  CHECK(refusal([] { Options().set(PROXFIT_OPTION_LOSS, PROXFIT_MEASURE_LOG_LOSS); }) ==
        "the option loss does not take a value of that enumeration");

  enum { STEPS = 7 };
  const size_t threads = 2;
  const Options options{{PROXFIT_OPTION_LOSS, PROXFIT_LOSS_HINGE}, {PROXFIT_OPTION_BY, PROXFIT_BY_FEATURE},
                        {PROXFIT_OPTION_SOLVER, PROXFIT_SOLVER_FISTA}, {PROXFIT_OPTION_PENALTY, 1},
                        {PROXFIT_OPTION_N_LAMBDA, STEPS}, {PROXFIT_OPTION_THREADS, threads},
                        {PROXFIT_OPTION_TRACE, true}};
  CHECK(options.value(PROXFIT_OPTION_LOSS) == 1 && options.value(PROXFIT_OPTION_N_LAMBDA) == 7);
}

void best_is_a_lambda_that_somebody_chose() {
  const Data data(Matrix::row_major(3, 3, identity), labels, 3);
  const Model path = proxfit::fit(data, {{PROXFIT_OPTION_N_LAMBDA, 2}});
  CHECK(refusal([&] { path.best(); }) ==
        "no lambda was chosen among the 2 of this path, and the last one usually overfits; "
        "cross-validate, or name a lambda: use cross_validate, at_lambda or last");
  CHECK(path.last().index() == 1 && path.last().converged());
  const Model ended = proxfit::fit(data, {{PROXFIT_OPTION_LAMBDA_MIN_RATIO, 0.1}});
  CHECK(ended.best().index() == 99);

  proxfit_selection selection{};
  selection.validation = data.get();
  Model validated = proxfit::cross_validate(data, {}, selection);
  CHECK(validated.best().index() == validated.summary().best_mean);
  CHECK(validated.set_choice(PROXFIT_CHOICE_ONE_SE).summary().choice == PROXFIT_CHOICE_ONE_SE);
  const Model hurried = proxfit::fit(data, {{PROXFIT_OPTION_LAMBDA, 1e-6}, {PROXFIT_OPTION_MAX_ITER, 1}});
  CHECK(!hurried.best().converged());
}

void a_weight_knows_its_class() {
  const Vector x{1, -1};
  const std::vector<int32_t> y{1, 0};
  Data data(Matrix::row_major(2, 1, x), y, 2);
  const Model model = proxfit::fit(data.set_class_names({"no", "yes"}), {{PROXFIT_OPTION_LAMBDA, 0.1}});
  proxfit::Weight weight = model.best().sparse_weights().at(0);
  CHECK(model.text(PROXFIT_TEXT_CLASS, weight.label) == "yes" && model.deviation(0) == 1);
  const auto &[feature, column, value] = std::as_const(weight);
  CHECK(feature == 0 && value > 0 && model.text(PROXFIT_TEXT_COLUMN, column) == "yes");
  auto [copied_feature, copied_column, copied_value] = weight;
  CHECK(copied_feature == 0 && copied_column == 0 && copied_value == value);
}

void files_are_read_as_the_models_was() {
  // Column 0 is empty, so nothing in the text tells its base.
  write("wrapper.svm", "a 1:1\nb 2:1\nc 3:1\n");
  const Model model = proxfit::fit(Data::read("wrapper.svm", true), {{PROXFIT_OPTION_LAMBDA, 0.1}});
  CHECK(model.best().assess(Data::read("wrapper.svm", false, model.get())).accuracy == 1);
  CHECK(refusal([] { Model::check_save_path("wrapper.svm"); }) ==
        "cannot write wrapper.svm: it exists and is not a proxfit model; choose another name, or delete it");

  write("wrapper.svm", "3:1\n1:1\n");
  const Matrix x = Data::read("wrapper.svm", false, model.get()).x();
  CHECK((model.best().predict(x) == std::vector<int32_t>{2, 0}));
  CHECK(refusal([&] { model.best().assess(Data::read("wrapper.svm", false, model.get())); }) ==
        "the examples have no labels");

  write("wrapper.svm", "c 1:1\na 1:-1\n");
  const Data shard = Data::read_shard("wrapper.svm", {{"a", "b", "c"}, 2});
  Vector w(6), b(3), gradient(6), b_gradient(3);
  proxfit::mean_loss({}, shard, w, b, gradient, b_gradient);
  NEAR(gradient[2], -0.5, 1e-15);
  CHECK(std::remove("wrapper.svm") == 0);
}

void sets_of_labels() {
  const Vector corners{-1, -1, 1, -1, -1, 1, 1, 1};
  const std::vector<size_t> starts{0, 0, 1, 2, 4};
  const std::vector<int32_t> sets{0, 1, 0, 1}, has_label{0, 0, 1, 0, 0, 1, 1, 1};
  const Matrix x = Matrix::row_major(4, 2, corners);
  const Data data = Data::multi_label(x, starts, sets, 2);
  const Model model = proxfit::fit(data, {{PROXFIT_OPTION_LAMBDA, 0.1}});
  CHECK(model.summary().multi_label && model.best().predict_labels(x) == has_label);
  CHECK(model.best().sparse_weights().at(0).label == 0);
  CHECK(refusal([&] { Data::multi_label(x, {starts.data(), 4}, sets, 2); }) == "starts needs 5 values");

  const char *text = "0,1 1:1 2:-1\n 1:-1 2:-1\n";
  write("sets.svm", text);
  for (const Data &read : {Data::parse_multi_label(text), Data::read_multi_label("sets.svm"),
                           Data::read_shard("sets.svm", {{"0", "1"}, 2, true, false, true})}) {
    CHECK(model.best().assess(read).hamming_loss == 0.25);
    CHECK((model.best().assess_classes(read) == Vector{1, 1, 1, 1, 1, 0, 0, 0}));
  }
  CHECK(model.best().predict_labels(Data::parse_multi_label("0 0:-1 1:1\n", true).x()).at(1) == 1);
  CHECK(std::remove("sets.svm") == 0);
}

void lists_take_whole_numbers_and_penalties() {
  Options options;
  CHECK(options.list(PROXFIT_OPTION_GROUPS).empty());
  options.set_list(PROXFIT_OPTION_GROUPS, labels).set_list(PROXFIT_OPTION_LOWER, {0, -0.5, 0});
  CHECK((options.list(PROXFIT_OPTION_GROUPS) == Vector{0, 1, 2}));
  CHECK((options.list(PROXFIT_OPTION_LOWER) == Vector{0, -0.5, 0}));
  CHECK(refusal([&] { options.set_list(PROXFIT_OPTION_PENALTY, {PROXFIT_LOSS_LOG, PROXFIT_LOSS_HINGE}); }) ==
        "the option penalty does not take a proxfit_loss");

  const Data data(Matrix::row_major(3, 3, identity), labels, 3);
  proxfit_selection selection{};
  selection.validation = data.get();
  options.set(PROXFIT_OPTION_LAMBDA, 0.01);
  CHECK(proxfit::cross_validate(data, options, selection).settings().empty());
  options.set_list(PROXFIT_OPTION_PENALTY, {PROXFIT_PENALTY_EXCLUSIVE, PROXFIT_PENALTY_GROUP});
  const Model model = proxfit::cross_validate(data, options, selection);
  const auto settings = model.settings();
  CHECK(settings.size() == 2 && settings[1].penalty == PROXFIT_PENALTY_GROUP);
  CHECK(settings[1].chosen && settings[1].cv_mean == model.best().point().cv_mean);
}

void a_warm_start_outlives_its_model() {
  const Data data(Matrix::row_major(3, 3, identity), labels, 3);
  Options options{{PROXFIT_OPTION_LAMBDA, 1e-3}};
  options.set_warm_start(proxfit::fit(data, options).get()).set(PROXFIT_OPTION_MAX_ITER, 1);
  const Model warm = proxfit::fit(data, options), cold = proxfit::fit(data, options.set_warm_start(nullptr));
  CHECK(warm.best().converged() && !cold.best().converged());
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
  const std::vector<int32_t> more_starts{0, 1, 2, 3, 4}, more_indices{9, 0, 1, 2};
  const Vector more{9, 1, 1, 1};
  fits_and_predicts(Matrix::csr(3, 3, Span<const int32_t>(&more_starts[1], 4), more_indices, more));
  errors_become_exceptions();
  a_value_of_an_enumeration_must_belong_to_its_option();
  best_is_a_lambda_that_somebody_chose();
  a_weight_knows_its_class();
  files_are_read_as_the_models_was();
  sets_of_labels();
  lists_take_whole_numbers_and_penalties();
  a_warm_start_outlives_its_model();
  a_callback_may_throw();
  kernels();
}
