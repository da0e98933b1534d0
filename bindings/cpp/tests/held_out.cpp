// Lambdas off the path, exclusions, counts, held-out scores and ROC curves.
#include "fixtures.h"

#include <cmath>
#include <proxfit.hpp>

using namespace proxfit;
using Vector = std::vector<double>;

int main() {
  const Vector values{1, 5, -1, 3};
  const std::vector<int32_t> labels{1, 0};
  const Data data(Matrix::row_major(2, 2, values), labels, 2);
  Options options{{PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_LASSO}, {PROXFIT_OPTION_TOL, 1e-12}};
  options.set_list(PROXFIT_OPTION_LAMBDA, {0.2, 0.1}).set_list(PROXFIT_OPTION_EXCLUDED, {1});
  const Model between = fit(data, options).interpolated({0.15, 3});
  NEAR(between.at_lambda(0.15).weights()[0], std::log(6), 1e-5);
  CHECK(between.last().point().status == PROXFIT_STATUS_INTERPOLATED && between.last().weights()[1] == 0);
  CHECK(between.at_lambda(3).point().nonzeros == 0);
  CHECK((between.last().roc(data) == Vector{0, 1, 1, 1}));
  NEAR(between.last().assess(data).mae, 2.0 / 7, 1e-5);

  // Two observations, with the counts (1, 3) and (3, 1). Without its feature, a fold predicts its
  // training proportions.
  const Vector twice{1, 1, -1, -1}, counts{1, 3, 3, 1};
  const std::vector<int32_t> classes{0, 1, 0, 1}, observations{0, 0, 1, 1}, excluded{0, 0};
  Data counted(Matrix::row_major(4, 1, twice), classes, 2);
  counted.set_weights(counts).set_observations(observations);
  const size_t starts[] = {0, 1, 2};
  proxfit_selection selection{};
  selection.measure = PROXFIT_MEASURE_MSE, selection.keep_scores = 1;
  selection.excluded = excluded.data(), selection.excluded_starts = starts, selection.excluded_lists = 2;
  const Model model = cross_validate(counted, options.unset(PROXFIT_OPTION_EXCLUDED), selection);
  NEAR(model.last().point().cv_mean, 0.5, 1e-9);
  Vector scores(4);
  call(proxfit_model_held_out_scores, model.get(), 1u, scores.data(), scores.size());
  NEAR(scores[1], -std::log(3), 1e-6);
  NEAR(scores[2], std::log(3), 1e-6);
}
