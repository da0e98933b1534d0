// Cross-validation, whole and in steps, and the lambda that it chooses.
#include "fixtures.h"

enum { ROWS = 30, FEATURES = 5, CLASSES = 3 };
static double noisy_values[ROWS * FEATURES];
static int32_t noisy_labels[ROWS];

static void cross_validation_equals_its_steps(const proxfit_data *data) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  proxfit_selection selection = {.size = sizeof selection, .folds = 3, .seed = 7};
  proxfit_model *whole = NULL, *combined = NULL, *own = NULL, *model = fitted(data, options);
  OK(proxfit_options_set, options, PROXFIT_OPTION_THREADS, 2);
  OK(proxfit_cross_validate, data, options, &selection, &whole);
  const proxfit_summary summary = summary_of(whole);
  CHECK(summary.folds == 3 && summary.fold_ids == ROWS && summary.one_se <= summary.best);
  CHECK(summary.measure == PROXFIT_MEASURE_LOG_LOSS && summary_of(model).folds == 0);
  CHECK(point_of(whole, summary.best).cv_mean < point_of(whole, 0).cv_mean);

  int32_t ids[ROWS], kept[ROWS];
  double lambdas[4], scores[12];
  int converged[12];
  size_t folds, scored;
  OK(proxfit_folds_assign, data, options, &selection, ids, ROWS, &folds);
  OK(proxfit_model_fold_ids, whole, kept, ROWS);
  CHECK(folds == 3 && memcmp(ids, kept, sizeof ids) == 0);
  for (size_t i = 0; i < 4; i++) lambdas[i] = point_of(model, i).lambda;
  for (size_t fold = 0; fold < 3; fold++) {
    OK(proxfit_folds_score, data, options, &selection, fold, lambdas, 4, scores + 4 * fold,
       converged + 4 * fold, &scored);
    CHECK(scored == 4);
  }
  OK(proxfit_folds_combine, data, options, &selection, model, scores, converged, 12, &combined);
  selection = (proxfit_selection){.size = sizeof selection, .fold_ids = ids, .count = ROWS};
  OK(proxfit_cross_validate, data, options, &selection, &own);
  CHECK(same(whole, combined) && same(whole, own));
  release(NULL, NULL, whole);
  release(NULL, NULL, combined);
  release(NULL, NULL, own);

  // Judged on its own training set, the last lambda wins, and that draws a warning.
  selection = (proxfit_selection){.size = sizeof selection, .validation = data};
  OK(proxfit_cross_validate, data, options, &selection, &own);
  NEAR(point_of(own, 3).cv_mean, point_of(model, 3).loss, 1e-12);
  CHECK(summary_of(own).warnings == 1 && says(own, PROXFIT_TEXT_WARNING_KIND, 0, "best-at-end"));
  proxfit_model_free(own);
  release(NULL, options, model);
}

static void a_file_records_the_choice_of_lambda(const proxfit_data *data) {
  proxfit_options *options = NULL;
  const proxfit_selection selection = {.size = sizeof selection};
  proxfit_model *model = NULL, *loaded = NULL;
  size_t index;
  OK(proxfit_options_new, &options);
  OK(proxfit_cross_validate, data, options, &selection, &model);
  const proxfit_summary before = summary_of(model);
  CHECK(before.choice == PROXFIT_CHOICE_BEST && before.best == before.best_mean && before.one_se < before.best);
  OK(proxfit_model_set_choice, model, PROXFIT_CHOICE_ONE_SE);
  OK(proxfit_model_save, model, "choice.proxfit");
  OK(proxfit_model_load, "choice.proxfit", &loaded);
  OK(proxfit_model_default_index, loaded, &index);
  const proxfit_summary after = summary_of(loaded);
  CHECK(after.choice == PROXFIT_CHOICE_ONE_SE && after.best_mean == before.best_mean);
  CHECK(index == before.one_se && after.best == index && after.folds == 5 && after.fold_ids == 0);
  CHECK(remove("choice.proxfit") == 0);
  proxfit_model_free(loaded);
  release(NULL, options, model);
}

// Leaving one out at a time, from a model that never predicts the second class.
static void macro_f1_is_pooled_from_the_steps_counts(void) {
  enum { EXAMPLES = 20, WIDTH = 7 };
  const int32_t labels[EXAMPLES] = {1, 1, 1};
  proxfit_data *data = labelled(dense(EXAMPLES, 1, noisy_values), labels, 2);
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 10);
  proxfit_selection selection = {.size = sizeof selection, .folds = EXAMPLES, .measure = PROXFIT_MEASURE_MACRO_F1};
  proxfit_model *whole = NULL, *combined = NULL, *model = fitted(data, options);
  OK(proxfit_cross_validate, data, options, &selection, &whole);
  NEAR(point_of(whole, 0).cv_mean, 17.0 / 37, 1e-15);

  double lambda = 10, scores[EXAMPLES * WIDTH];
  int converged[EXAMPLES];
  OK(proxfit_folds_width, data, options, &selection, &selection.width);
  CHECK(selection.width == WIDTH);
  for (size_t fold = 0, scored; fold < EXAMPLES; fold++) {
    OK(proxfit_folds_score, data, options, &selection, fold, &lambda, 1, scores + WIDTH * fold,
       converged + fold, &scored);
  }
  OK(proxfit_folds_combine, data, options, &selection, model, scores, converged, EXAMPLES, &combined);
  CHECK(same(whole, combined));
  release(NULL, NULL, whole);
  release(NULL, NULL, combined);
  release(data, options, model);
}

int main(void) {
  srand(1);
  const int first_random = rand();
  srand(1);

  proxfit_data *data = noisy(ROWS, FEATURES, CLASSES, noisy_values, noisy_labels);
  cross_validation_equals_its_steps(data);
  a_file_records_the_choice_of_lambda(data);
  macro_f1_is_pooled_from_the_steps_counts();
  proxfit_data_free(data);
  CHECK(rand() == first_random);
  return 0;
}
