// Refits, alone and under cross-validation, whole and in steps.
#include "fixtures.h"

#include <math.h>

enum { ROWS = 30, FEATURES = 5, CLASSES = 3, FOLDS = 3, REFITS = 4 };

static proxfit_model *validated(const proxfit_data *data, const proxfit_options *options, int measure) {
  const proxfit_selection selection = {.size = sizeof selection, .folds = FOLDS, .measure = measure};
  proxfit_model *model = NULL;
  OK(proxfit_cross_validate, data, options, &selection, &model);
  return model;
}

// The lasso keeps the diagonal. At a weight w there, the loss has a slope of -(1 - p)/3, where
// p = e^w / (e^w + 2). So the strength 1 / (30 ln 18) gives w = ln 18, and p = 0.9.
static void a_refit_has_the_known_answer(void) {
  const double diagonal = log(18), strength = 1 / (30 * diagonal);
  proxfit_data *data = identity();
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  proxfit_model *plain = fitted(data, options);
  OK(proxfit_options_set, options, PROXFIT_OPTION_RELAX_STRENGTH, strength);
  proxfit_model *original = fitted(data, options), *model = reloaded(original);
  CHECK(isnan(summary_of(plain).relax_strength));
  CHECK(summary_of(model).relax_strength == strength && summary_of(model).refits == 0);

  const proxfit_point point = point_of(model, 0);
  double w[9];
  OK(proxfit_model_weights, model, 0, w, 9);
  for (int i = 0; i < 9; i++) NEAR(w[i], i % 4 == 0 ? diagonal : 0, i % 4 == 0 ? 1e-4 : 0);
  CHECK(point.lambda == 0.1 && point.converged && point.gap <= 1e-12 * point.objective);
  NEAR(point.objective, -log(0.9) + strength / 2 * 3 * diagonal * diagonal, 1e-11);
  proxfit_model_free(plain);
  proxfit_model_free(original);
  release(data, options, model);
}

static void the_default_strength_can_be_given_again(const proxfit_data *data) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LQ, 0);
  proxfit_model *plain = fitted(data, options);
  OK(proxfit_options_set, options, PROXFIT_OPTION_RELAX, 1);
  proxfit_model *model = fitted(data, options);
  OK(proxfit_options_set, options, PROXFIT_OPTION_RELAX_STRENGTH, summary_of(model).relax_strength);
  proxfit_model *again = fitted(data, options);
  CHECK(point_of(again, 3).objective == point_of(model, 3).objective);
  // A refit is convex, whatever the penalty was.
  CHECK(isnan(point_of(plain, 3).gap) && point_of(model, 3).gap >= 0);
  proxfit_model_free(plain);
  proxfit_model_free(again);
  release(NULL, options, model);
}

static void each_strength_scores_as_it_does_alone(const proxfit_data *data) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  OK(proxfit_options_set, options, PROXFIT_OPTION_TOL, 1e-12);
  OK(proxfit_options_set, options, PROXFIT_OPTION_MAX_NONZEROS, 3);
  OK(proxfit_options_set, options, PROXFIT_OPTION_RELAX, 1);
  proxfit_model *original = validated(data, options, 0), *model = reloaded(original);
  const proxfit_summary summary = summary_of(model);
  const proxfit_point chosen = point_of(model, summary.best);
  CHECK(summary.refits == REFITS && summary.relax_strength > 0);

  OK(proxfit_options_unset, options, PROXFIT_OPTION_RELAX);
  proxfit_refit refit = {.size = sizeof refit};
  int matches = 0;
  for (size_t item = 0; item < REFITS; item++) {
    OK(proxfit_model_refit, model, item, &refit);
    CHECK(item == 0 ? isnan(refit.strength) : refit.strength > 0);
    if (item > 0) OK(proxfit_options_set, options, PROXFIT_OPTION_RELAX_STRENGTH, refit.strength);
    proxfit_model *alone = validated(data, options, 0);
    const proxfit_point best = point_of(alone, summary_of(alone).best);
    CHECK(summary_of(alone).refits == 0 && refit.lambda == best.lambda && refit.nonzeros == best.nonzeros);
    // In a fold, a refit starts from the stronger one's, if there is one. So scores agree to the root of tol.
    NEAR(refit.cv_mean, best.cv_mean, 1e-6);
    NEAR(refit.cv_se, best.cv_se, 1e-6);
    CHECK(refit.cv_mean >= chosen.cv_mean);
    matches += refit.strength == summary.relax_strength && best.objective == chosen.objective;
    proxfit_model_free(alone);
  }
  CHECK(matches == 1);
  REFUSED("item is 4, but the model has 4 refits", proxfit_model_refit, model, REFITS, &refit);
  proxfit_model_free(original);
  release(NULL, options, model);
}

static void the_steps_give_the_same_bits(const proxfit_data *data, int measure, int with_counts) {
  enum { MOST_LAMBDAS = 8, MOST_WIDTH = 64 };
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  OK(proxfit_options_unset, options, PROXFIT_OPTION_LAMBDA_MIN_RATIO);
  OK(proxfit_options_set, options, PROXFIT_OPTION_N_LAMBDA, MOST_LAMBDAS);
  OK(proxfit_options_set, options, PROXFIT_OPTION_MAX_NONZEROS, 4);
  proxfit_model *plain = fitted(data, options);
  OK(proxfit_options_set, options, PROXFIT_OPTION_RELAX, 1);
  proxfit_model *whole = validated(data, options, measure), *model = fitted(data, options), *combined = NULL;
  CHECK(summary_of(whole).ended_at_budget && summary_of(whole).refits == REFITS);

  proxfit_selection selection = {.size = sizeof selection, .folds = FOLDS, .measure = measure};
  uint64_t full;
  OK(proxfit_folds_width, data, options, &selection, &full);
  CHECK(full > 1 && full <= MOST_WIDTH);
  selection.width = with_counts ? full : 1;

  const size_t count = summary_of(model).lambdas;
  double lambdas[MOST_LAMBDAS], scores[FOLDS * MOST_LAMBDAS * MOST_WIDTH];
  int converged[FOLDS * MOST_LAMBDAS];
  for (size_t at = 0; at < count; at++) lambdas[at] = point_of(model, at).lambda;
  for (size_t fold = 0, scored; fold < FOLDS; fold++) {
    OK(proxfit_folds_score, data, options, &selection, fold, lambdas, count,
       scores + fold * count * selection.width, converged + fold * count, &scored);
    CHECK(scored == count);
  }
  REFUSED("the model was fitted with other options", proxfit_folds_combine, data, options, &selection, plain,
          scores, converged, FOLDS * count, &combined);
  OK(proxfit_folds_combine, data, options, &selection, model, scores, converged, FOLDS * count, &combined);
  CHECK(same(whole, combined));
  proxfit_model_free(plain);
  proxfit_model_free(whole);
  proxfit_model_free(combined);
  release(NULL, options, model);
}

static void a_refit_needs_a_strength_and_a_smooth_loss(const proxfit_data *data) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  proxfit_model *model = NULL;
  REFUSED("relax-strength is 0; it must be positive and finite", proxfit_options_set, options,
          PROXFIT_OPTION_RELAX_STRENGTH, 0);
  OK(proxfit_options_set, options, PROXFIT_OPTION_RELAX, 1);
  OK(proxfit_options_set, options, PROXFIT_OPTION_LOSS, PROXFIT_LOSS_HINGE);
  REFUSED("relax does not go with the hinge loss; use squared-hinge", proxfit_fit, data, options, &model);
  proxfit_options_free(options);
}

int main(void) {
  double values[ROWS * FEATURES];
  int32_t labels[ROWS];
  proxfit_data *data = noisy(ROWS, FEATURES, CLASSES, values, labels);
  a_refit_has_the_known_answer();
  the_default_strength_can_be_given_again(data);
  each_strength_scores_as_it_does_alone(data);
  for (int with_counts = 0; with_counts < 2; with_counts++) {
    the_steps_give_the_same_bits(data, PROXFIT_MEASURE_LOG_LOSS, with_counts);
    the_steps_give_the_same_bits(data, PROXFIT_MEASURE_MACRO_F1, with_counts);
  }
  a_refit_needs_a_strength_and_a_smooth_loss(data);
  proxfit_data_free(data);
  return 0;
}
