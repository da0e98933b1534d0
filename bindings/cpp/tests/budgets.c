// A path ends at its budget of weights or of features, and a budget that cannot be met is refused.
#include "fixtures.h"

enum { ROWS = 30, FEATURES = 5, CLASSES = 3 };

// Counted from the weights themselves.
static size_t usage(const proxfit_model *model, size_t index, int option) {
  double w[FEATURES][CLASSES];
  size_t nonzeros = 0, features = 0;
  OK(proxfit_model_weights, model, index, &w[0][0], FEATURES * CLASSES);
  for (int j = 0; j < FEATURES; j++) {
    const size_t before = nonzeros;
    for (int k = 0; k < CLASSES; k++) nonzeros += w[j][k] != 0;
    features += nonzeros > before;
  }
  CHECK(point_of(model, index).nonzeros == nonzeros && point_of(model, index).features_used == features);
  return option == PROXFIT_OPTION_MAX_NONZEROS ? nonzeros : features;
}

static void a_path_ends_at_its_budget(const proxfit_data *data, int penalty, int option, size_t limit) {
  proxfit_options *options = choose(penalty, 0), *kept = NULL;
  OK(proxfit_options_unset, options, PROXFIT_OPTION_LAMBDA_MIN_RATIO);
  proxfit_model *whole = fitted(data, options);
  size_t index;
  CHECK(!summary_of(whole).ended_at_budget && usage(whole, summary_of(whole).lambdas - 1, option) > limit);
  CHECK(proxfit_model_default_index(whole, &index, NULL) == PROXFIT_ERROR_INPUT);

  OK(proxfit_options_set, options, option, (double)limit);
  proxfit_model *original = fitted(data, options), *model = reloaded(original);
  OK(proxfit_model_default_index, model, &index);
  CHECK(summary_of(model).ended_at_budget && index == summary_of(model).lambdas - 1);
  CHECK(usage(model, index, option) == limit);
  for (size_t at = 0; at < index; at++) {
    CHECK(usage(model, at, option) <= limit && point_of(model, at).objective == point_of(whole, at).objective);
  }
  double value;
  OK(proxfit_model_options, model, &kept);
  OK(proxfit_options_get, kept, option, &value);
  CHECK(value == (double)limit);
  proxfit_model_free(whole);
  release(NULL, kept, original);
  release(NULL, options, model);
}

static void a_budget_that_is_not_reached_chooses_no_lambda(const proxfit_data *data) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  OK(proxfit_options_unset, options, PROXFIT_OPTION_LAMBDA_MIN_RATIO);
  OK(proxfit_options_set, options, PROXFIT_OPTION_MAX_FEATURES, FEATURES);
  proxfit_model *model = fitted(data, options);
  size_t index;
  CHECK(!summary_of(model).ended_at_budget);
  CHECK(proxfit_model_default_index(model, &index, NULL) == PROXFIT_ERROR_INPUT);
  release(NULL, options, model);
}

static void listed_lambdas_get_no_others(const proxfit_data *data) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  OK(proxfit_options_set, options, PROXFIT_OPTION_MAX_NONZEROS, 2);
  proxfit_model *path = fitted(data, options), *model = NULL;
  const double within = point_of(path, summary_of(path).lambdas - 1).lambda;
  proxfit_model_free(path);
  OK(proxfit_options_unset, options, PROXFIT_OPTION_N_LAMBDA);
  OK(proxfit_options_unset, options, PROXFIT_OPTION_LAMBDA_MIN_RATIO);
  SET_LIST(options, PROXFIT_OPTION_LAMBDA, 10, 0.001);
  CHECK(proxfit_fit(data, options, &model, NULL) == PROXFIT_ERROR_OPTION);
  SET_LIST(options, PROXFIT_OPTION_LAMBDA, 10, within, 0.001);
  model = fitted(data, options);
  CHECK(summary_of(model).ended_at_budget && summary_of(model).lambdas == 2 && point_of(model, 1).lambda == within);
  release(NULL, options, model);
}

static void impossible_budgets_say_what_to_use(void) {
  proxfit_data *data = identity();
  proxfit_options *options = choose(PROXFIT_PENALTY_EXCLUSIVE, 0);
  proxfit_model *model = NULL;
  REFUSED("max-nonzeros is 0; it must be at least 1", proxfit_options_set, options, PROXFIT_OPTION_MAX_NONZEROS, 0);
  OK(proxfit_options_set, options, PROXFIT_OPTION_MAX_NONZEROS, 2);
  REFUSED("no fit meets max-nonzeros 2: the smallest found under penalty exclusive has 3 non-zero weights; raise "
          "it to at least that, or use penalty lasso, which can take in one weight at a time",
          proxfit_fit, data, options, &model);
  OK(proxfit_options_set, options, PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_RIDGE);
  REFUSED("max-nonzeros does not go with penalty ridge, which keeps every weight; use exclusive, lasso, group, "
          "lq or exclusive-lq", proxfit_fit, data, options, &model);
  release(data, options, model);
}

int main(void) {
  double values[ROWS * FEATURES];
  int32_t labels[ROWS];
  proxfit_data *data = noisy(ROWS, FEATURES, CLASSES, values, labels);
  a_path_ends_at_its_budget(data, PROXFIT_PENALTY_LASSO, PROXFIT_OPTION_MAX_NONZEROS, 2);
  a_path_ends_at_its_budget(data, PROXFIT_PENALTY_EXCLUSIVE, PROXFIT_OPTION_MAX_NONZEROS, 5);
  a_path_ends_at_its_budget(data, PROXFIT_PENALTY_GROUP, PROXFIT_OPTION_MAX_FEATURES, 3);
  a_budget_that_is_not_reached_chooses_no_lambda(data);
  listed_lambdas_get_no_others(data);
  impossible_budgets_say_what_to_use();
  proxfit_data_free(data);
  return 0;
}
