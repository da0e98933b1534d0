// Fits and predicts through the library that is built without Rust's std, with every solver, and
// then again with allocations failing: each of the first hundred in turn, and ever fewer after that.
#include "allocator.h"
#include "fixtures.h"

#include <limits.h>

static void fits_and_predicts(void) {
  proxfit_data *data = identity();
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  proxfit_model *model = fitted(data, options);
  const proxfit_matrix x = {.data = data};
  double p[9];
  OK(proxfit_predict_probabilities, model, 0, &x, NULL, 0, p, 9);
  for (int i = 0; i < 9; i++) NEAR(p[i], i % 4 == 0 ? 0.7 : 0.15, 1e-5);

  CHECK(proxfit_model_save(model, "model", NULL) == PROXFIT_ERROR_UNSUPPORTED);
  const proxfit_export how = {.size = sizeof how, .format = PROXFIT_FORMAT_C};
  CHECK(proxfit_model_export_file(model, 0, &how, "model.h", NULL) == PROXFIT_ERROR_UNSUPPORTED);
  CHECK(proxfit_options_set(options, PROXFIT_OPTION_THREADS, 2, NULL) == PROXFIT_ERROR_UNSUPPORTED);
  CHECK(proxfit_predict_scores(model, 0, &x, NULL, 0, p, 8, NULL) == PROXFIT_ERROR_INPUT);
  release(data, options, model);
}

// Returns how many allocations were made to fail, or 0 if the options do not go together.
static long survives_every_failure(const proxfit_data *data, const proxfit_options *options) {
  proxfit_model *expected = NULL;
  fail_allocations(0, 0);
  const int outcome = proxfit_fit(data, options, &expected, NULL);
  if (outcome == PROXFIT_ERROR_UNSUPPORTED) return 0;
  CHECK(outcome == PROXFIT_OK);
  const long count = allocations_requested(), live = allocations_live();
  long failures = 0;
  for (long n = 1; n <= count; n += 1 + n / 100 * (n / 100), failures++) {
    for (int for_good = 0; for_good < 2; for_good++) {
      proxfit_model *model = NULL;
      proxfit_error *error = NULL;
      fail_allocations(n, for_good ? LONG_MAX : n);
      CHECK(proxfit_fit(data, options, &model, &error) == PROXFIT_ERROR_MEMORY && model == NULL);
      CHECK(strstr(proxfit_error_message(error), "memory") != NULL);
      proxfit_error_free(error);
      CHECK(allocations_live() == live);
    }
  }
  fail_allocations(0, 0);
  proxfit_model *again = fitted(data, options);
  CHECK(same(again, expected));
  release(NULL, NULL, again);
  release(NULL, NULL, expected);
  return failures;
}

static const char *name(int enumeration, int value) {
  const char *found = NULL;
  proxfit_name(enumeration, value, &found, NULL);
  return found;
}

// Three iterations at each of two lambdas.
static proxfit_options *brief(int penalty, int loss) {
  proxfit_options *options = choose(penalty, 0);
  if (penalty == PROXFIT_PENALTY_MIXED) OK(proxfit_options_set, options, PROXFIT_OPTION_P, 3);
  OK(proxfit_options_set, options, PROXFIT_OPTION_LOSS, loss);
  OK(proxfit_options_set, options, PROXFIT_OPTION_N_LAMBDA, 2);
  OK(proxfit_options_set, options, PROXFIT_OPTION_MAX_ITER, 3);
  return options;
}

static long every_solver(const proxfit_data *data, int penalty, int loss) {
  long total = 0;
  for (int solver = 0; name(PROXFIT_ENUM_SOLVER, solver); solver++) {
    // After an abort, the last line names the fit.
    printf("%s, %s, %s\n", name(PROXFIT_ENUM_PENALTY, penalty), name(PROXFIT_ENUM_LOSS, loss),
           name(PROXFIT_ENUM_SOLVER, solver));
    fflush(stdout);
    proxfit_options *options = brief(penalty, loss);
    OK(proxfit_options_set, options, PROXFIT_OPTION_SOLVER, solver);
    total += survives_every_failure(data, options);
    proxfit_options_free(options);
  }
  return total;
}

static void penalties_with_groups_and_bounds(const proxfit_data *data, int loss) {
  for (int penalty = PROXFIT_PENALTY_EXCLUSIVE; penalty <= PROXFIT_PENALTY_GROUP; penalty++) {
    printf("%s with groups, %s\n", name(PROXFIT_ENUM_PENALTY, penalty), name(PROXFIT_ENUM_LOSS, loss));
    fflush(stdout);
    proxfit_options *options = brief(penalty, loss);
    SET_LIST(options, PROXFIT_OPTION_GROUPS, 0, 1, 0);
    if (penalty != PROXFIT_PENALTY_LASSO) CHECK(survives_every_failure(data, options) > 0);
    if (penalty != PROXFIT_PENALTY_GROUP) OK(proxfit_options_set, options, PROXFIT_OPTION_GROUP_RATIO, 0.5);
    OK(proxfit_options_set, options, PROXFIT_OPTION_LOWER, -0.1);
    proxfit_model *start = fitted(data, options);
    OK(proxfit_options_set_warm_start, options, start);
    CHECK(survives_every_failure(data, options) > 0);
    release(NULL, options, start);
  }
}

static void budgets_and_refits(const proxfit_data *data) {
  for (int penalty = PROXFIT_PENALTY_LASSO; penalty <= PROXFIT_PENALTY_GROUP; penalty++) {
    printf("%s with a budget and refits\n", name(PROXFIT_ENUM_PENALTY, penalty));
    fflush(stdout);
    proxfit_options *options = brief(penalty, PROXFIT_LOSS_LOG);
    OK(proxfit_options_set, options, PROXFIT_OPTION_MAX_FEATURES, 1);
    OK(proxfit_options_set, options, PROXFIT_OPTION_RELAX, 1);
    proxfit_model *model = fitted(data, options);
    CHECK(summary_of(model).ended_at_budget && survives_every_failure(data, options) > 0);
    release(NULL, options, model);
  }
}

// The last label is on no row.
static void sets_of_labels(const double *values) {
  const size_t starts[] = {0, 0, 1, 3, 4, 4, 5};
  const int32_t labels[] = {0, 0, 1, 1, 0};
  const proxfit_matrix x = dense(6, 3, values);
  proxfit_data *data = NULL;
  OK(proxfit_data_new_multi_label, &x, starts, labels, 5, 3, &data);
  for (int loss = 0; name(PROXFIT_ENUM_LOSS, loss); loss++) {
    CHECK(every_solver(data, PROXFIT_PENALTY_LASSO, loss) > 0);
  }
  penalties_with_groups_and_bounds(data, PROXFIT_LOSS_LOG);
  proxfit_data_free(data);
}

int main(void) {
  fits_and_predicts();
  long total = 0;
  for (size_t classes = 2; classes <= 3; classes++) {
    double values[6 * 3];
    int32_t labels[6];
    proxfit_data *data = noisy(6, 3, classes, values, labels);
    for (int penalty = 0; name(PROXFIT_ENUM_PENALTY, penalty); penalty++) {
      for (int loss = 0; name(PROXFIT_ENUM_LOSS, loss); loss++) total += every_solver(data, penalty, loss);
    }
    penalties_with_groups_and_bounds(data, classes == 2 ? PROXFIT_LOSS_SQUARED_HINGE : PROXFIT_LOSS_LOG);
    budgets_and_refits(data);
    if (classes == 3) sets_of_labels(values);
    proxfit_data_free(data);
  }
  CHECK(total > 0 && allocations_live() == 0);
  fprintf(stderr, "%ld allocations failed in turn\n", total);
  return 0;
}
