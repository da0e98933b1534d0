// A cross-validation over lists of settings finds what a separate one for each setting finds.
#include "fixtures.h"

#include <math.h>

enum { ROWS = 30, FEATURES = 5, CLASSES = 3 };
static const proxfit_selection selection = {.size = sizeof selection, .folds = 3};

static proxfit_model *validated(const proxfit_data *data, const proxfit_options *options) {
  proxfit_model *model = NULL;
  OK(proxfit_cross_validate, data, options, &selection, &model);
  return model;
}

static int is_equal(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static proxfit_options *options_of(proxfit_setting setting) {
  proxfit_options *options = choose(setting.penalty, 0);
  OK(proxfit_options_set, options, PROXFIT_OPTION_ALPHA, setting.alpha);
  if (!isnan(setting.q)) OK(proxfit_options_set, options, PROXFIT_OPTION_Q, setting.q);
  if (!isnan(setting.group_ratio))
    OK(proxfit_options_set, options, PROXFIT_OPTION_GROUP_RATIO, setting.group_ratio);
  return options;
}

static void check_settings(const proxfit_data *data, const proxfit_options *lists,
                           const proxfit_setting *expected, size_t count) {
  proxfit_model *original = validated(data, lists), *model = reloaded(original);
  const double best_mean = point_of(model, summary_of(model).best).cv_mean;
  CHECK(summary_of(model).settings == count);
  int chosen = 0;
  for (size_t item = 0; item < count; item++) {
    proxfit_setting found = {.size = sizeof found};
    OK(proxfit_model_setting, model, item, &found);
    CHECK(found.penalty == expected[item].penalty && found.alpha == expected[item].alpha);
    CHECK(is_equal(found.q, expected[item].q) && is_equal(found.group_ratio, expected[item].group_ratio));

    proxfit_options *options = options_of(found);
    proxfit_model *alone = validated(data, options);
    const proxfit_summary summary = summary_of(alone);
    const proxfit_point best = point_of(alone, summary.best);
    CHECK(summary.settings == 0 && found.has_warnings == (summary.warnings > 0));
    CHECK(found.lambda == best.lambda && found.nonzeros == best.nonzeros);
    CHECK(found.cv_mean == best.cv_mean && found.cv_se == best.cv_se && found.cv_mean >= best_mean);
    chosen += found.chosen;
    if (found.chosen) {
      proxfit_options *kept = NULL;
      OK(proxfit_model_options, model, &kept);
      proxfit_model *again = validated(data, kept);
      CHECK(found.cv_mean == best_mean && same(again, alone));
      release(NULL, kept, again);
    }
    release(NULL, options, alone);
  }
  CHECK(chosen == 1);
  proxfit_model_free(original);
  proxfit_model_free(model);
}

static void a_list_applies_to_the_penalties_that_take_it(const proxfit_data *data) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  SET_LIST(options, PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_RIDGE, PROXFIT_PENALTY_LASSO, PROXFIT_PENALTY_LQ);
  SET_LIST(options, PROXFIT_OPTION_ALPHA, 0.5, 1);
  SET_LIST(options, PROXFIT_OPTION_GROUP_RATIO, 0.25, 0.75);
  SET_LIST(options, PROXFIT_OPTION_Q, 0.9, 0.5);
#define SETTING(kind, ...) {.penalty = PROXFIT_PENALTY_##kind, .q = __VA_ARGS__}
  const proxfit_setting expected[] = {
      SETTING(RIDGE, NAN, 1, NAN),  SETTING(LASSO, NAN, 0.5, 0.25), SETTING(LASSO, NAN, 0.5, 0.75),
      SETTING(LASSO, NAN, 1, 0.25), SETTING(LASSO, NAN, 1, 0.75),   SETTING(LQ, 0.9, 1, NAN),
      SETTING(LQ, 0.5, 1, NAN)};
  check_settings(data, options, expected, 7);
  proxfit_options_free(options);
}

static void one_penalty_may_have_a_list(const proxfit_data *data) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  SET_LIST(options, PROXFIT_OPTION_ALPHA, 1, 0.25);
  const proxfit_setting expected[] = {SETTING(LASSO, NAN, 1, NAN), SETTING(LASSO, NAN, 0.25, NAN)};
  check_settings(data, options, expected, 2);
  proxfit_options_free(options);
}

static void only_a_whole_cross_validation_takes_a_list(const proxfit_data *data) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  proxfit_model *model = NULL;
  const char *several = "alpha has several values, which only a whole cross-validation compares";
  const double too_large[] = {0.5, 2}, *list;
  double value;
  size_t count;
  uint64_t width;
  SET_LIST(options, PROXFIT_OPTION_ALPHA, 1, 0.25);
  REFUSED("alpha is 2; it must be from 0 to 1", proxfit_options_set_list, options, PROXFIT_OPTION_ALPHA,
          too_large, 2);
  REFUSED("tol takes one value, not 2", proxfit_options_set_list, options, PROXFIT_OPTION_TOL, too_large, 2);
  OK(proxfit_options_get_list, options, PROXFIT_OPTION_ALPHA, &list, &count);
  CHECK(count == 2 && list[1] == 0.25);
  REFUSED("alpha is a list", proxfit_options_get, options, PROXFIT_OPTION_ALPHA, &value);
  REFUSED(several, proxfit_fit, data, options, &model);
  REFUSED(several, proxfit_folds_width, data, options, &selection, &width);
  REFUSED(several, proxfit_penalty_value, options, too_large, 2, 1, &value);

  // One value takes the list's place.
  OK(proxfit_options_set, options, PROXFIT_OPTION_ALPHA, 1);
  model = fitted(data, options);
  proxfit_setting setting = {.size = sizeof setting};
  REFUSED("item is 0, but the model has 0 settings", proxfit_model_setting, model, 0, &setting);

  SET_LIST(options, PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_RIDGE, PROXFIT_PENALTY_GROUP);
  SET_LIST(options, PROXFIT_OPTION_GROUP_RATIO, 0.25, 0.75);
  REFUSED("group-ratio does not go with penalty ridge", proxfit_cross_validate, data, options, &selection, &model);
  release(NULL, options, model);
}

int main(void) {
  double values[ROWS * FEATURES];
  int32_t labels[ROWS];
  proxfit_data *data = noisy(ROWS, FEATURES, CLASSES, values, labels);
  a_list_applies_to_the_penalties_that_take_it(data);
  one_penalty_may_have_a_list(data);
  only_a_whole_cross_validation_takes_a_list(data);
  proxfit_data_free(data);
  return 0;
}
