// A program built against the header of release 0.1.0 gets the right answers from today's library,
// which touches nothing beyond the structs and arrays as that header lays them out.
#include "fixtures.h"

#include <math.h>

enum { ROWS = 30, FEATURES = 5, CLASSES = 3, FOLDS = 3, LAMBDAS = 4, GUARD = 64, FILL = 0x5a };

// A block of zeros, followed by bytes that are neither to be changed nor taken for a field.
static void *guarded(size_t size) {
  char *block = malloc(size + GUARD);
  CHECK(block);
  memset(block, 0, size);
  memset(block + size, FILL, GUARD);
  return block;
}

static void free_intact(void *block, size_t size) {
  for (size_t at = 0; at < GUARD; at++) CHECK(((char *)block)[size + at] == FILL);
  free(block);
}

#define NEW(type, name) type *name = guarded(sizeof(type)); name->size = sizeof(type)
// The size must stay as it was, so that the struct can be used again.
#define END(name) CHECK(name->size == sizeof *name), free_intact(name, sizeof *name)

static void structs_keep_their_layout(void) {
  proxfit_data *data = two_points();
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  proxfit_model *model = fitted(data, options);
  NEW(proxfit_summary, summary);
  NEW(proxfit_point, point);
  NEW(proxfit_metrics, metrics);
  NEW(proxfit_sparsity, sparsity);
  NEW(proxfit_robustness, robustness);
  NEW(proxfit_bound, bound);
  OK(proxfit_model_summary, model, summary);
  OK(proxfit_model_point, model, 0, point);
  OK(proxfit_assess, model, 0, data, metrics);
  OK(proxfit_model_sparsity, model, 0, sparsity, NULL, 0);
  OK(proxfit_robust_loss, model, 0, data, PROXFIT_NOISE_SET_PAPER, NULL, 0, robustness, NULL, NULL, 0);
  OK(proxfit_bound_margin, model, 0, data, 0.05, bound);
  CHECK(summary->classes == 2 && summary->best == 0 && summary->measure == PROXFIT_MEASURE_AUTO);
  CHECK(point->status == PROXFIT_STATUS_CONVERGED && isnan(point->power_sum));
  NEAR(point->loss, -log(0.9), 1e-6);
  CHECK(metrics->auc == 1 && sparsity->features_used == 1 && robustness->nominal == 0 && bound->vacuous);
  END(summary), END(point), END(metrics), END(sparsity), END(robustness), END(bound);
  release(data, options, model);
}

static int parabola(const double *w, size_t count, double *value, double *gradient, void *user) {
  (void)count, (void)user;
  *gradient = *w - 3;
  *value = *gradient * *gradient / 2;
  return 0;
}

static void a_minimum_keeps_its_layout(void) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  double w = 0;
  NEW(proxfit_minimum, minimum);
  OK(proxfit_minimise, options, 1, parabola, NULL, &w, 1, 1, 0, minimum);
  NEAR(minimum->objective, 2.5, 1e-10);
  END(minimum);
  proxfit_options_free(options);
}

// One score for each fold and lambda, whatever the measure.
static void the_steps_give_the_single_calls_bits(const proxfit_data *data, int measure) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  proxfit_model *whole = NULL, *combined = NULL, *model = fitted(data, options);
  NEW(proxfit_selection, selection);
  selection->folds = FOLDS, selection->measure = measure;
  OK(proxfit_cross_validate, data, options, selection, &whole);

  double lambdas[LAMBDAS], *scores = guarded(sizeof(double[FOLDS][LAMBDAS]));
  int *converged = guarded(sizeof(int[FOLDS][LAMBDAS]));
  NEW(proxfit_point, point);
  for (size_t at = 0; at < LAMBDAS; at++) {
    OK(proxfit_model_point, model, at, point);
    lambdas[at] = point->lambda;
  }
  for (size_t fold = 0, scored; fold < FOLDS; fold++) {
    OK(proxfit_folds_score, data, options, selection, fold, lambdas, LAMBDAS, scores + fold * LAMBDAS,
       converged + fold * LAMBDAS, &scored);
    CHECK(scored == LAMBDAS);
  }
  OK(proxfit_folds_combine, data, options, selection, model, scores, converged, FOLDS * LAMBDAS, &combined);
  CHECK(same(whole, combined));
  END(selection), END(point);
  free_intact(scores, sizeof(double[FOLDS][LAMBDAS]));
  free_intact(converged, sizeof(int[FOLDS][LAMBDAS]));
  release(NULL, NULL, whole);
  release(NULL, NULL, combined);
  release(NULL, options, model);
}

// The summary's `best` is an index on every path.
static void a_default_path_still_has_an_index_to_use(const proxfit_data *data) {
  proxfit_options *options = NULL;
  OK(proxfit_options_new, &options);
  proxfit_model *model = fitted(data, options);
  NEW(proxfit_summary, summary);
  OK(proxfit_model_summary, model, summary);
  CHECK(summary->lambdas > 1 && summary->best == summary->lambdas - 1);
  END(summary);
  release(NULL, options, model);
}

int main(void) {
  // Today's header has a field after this one, so this fails if it was included by mistake.
  CHECK(sizeof(proxfit_selection) <= offsetof(proxfit_selection, validation) + sizeof(uint64_t));
  structs_keep_their_layout();
  a_minimum_keeps_its_layout();
  double values[ROWS * FEATURES];
  int32_t labels[ROWS];
  proxfit_data *data = noisy(ROWS, FEATURES, CLASSES, values, labels);
  the_steps_give_the_single_calls_bits(data, PROXFIT_MEASURE_LOG_LOSS);
  the_steps_give_the_single_calls_bits(data, PROXFIT_MEASURE_ERROR);
  the_steps_give_the_single_calls_bits(data, PROXFIT_MEASURE_MACRO_F1);
  a_default_path_still_has_an_index_to_use(data);
  proxfit_data_free(data);
  return 0;
}
