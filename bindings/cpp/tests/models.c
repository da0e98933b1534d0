// Fits, predictions, cross-validation, files and threads give the known answers. An argument names
// a locale whose decimal mark is a comma.
#include "fixtures.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>

enum { ROWS = 30, FEATURES = 5, CLASSES = 3 };
static double noisy_values[ROWS * FEATURES];
static int32_t noisy_labels[ROWS];

static int says(const proxfit_model *model, int list, size_t item, const char *expected) {
  const char *text;
  size_t length;
  OK(proxfit_model_text, model, list, item, &text, &length);
  return strcmp(text, expected) == 0 && length == strlen(expected);
}

static void the_version_and_names_are_the_headers(void) {
  char version[32];
  const char *name;
  sprintf(version, "%d.%d.%d", PROXFIT_VERSION_MAJOR, PROXFIT_VERSION_MINOR, PROXFIT_VERSION_PATCH);
  CHECK(strcmp(proxfit_version(), version) == 0);
  OK(proxfit_name, PROXFIT_ENUM_STATUS, PROXFIT_STATUS_MAX_ITER, &name);
  CHECK(strcmp(name, "max-iter") == 0);
}

static void three_classes(int penalty, double diagonal, double elsewhere, double lambda_max) {
  proxfit_data *data = identity();
  proxfit_options *options = choose(penalty, 0.1);
  proxfit_model *model = fitted(data, options);
  const proxfit_point point = point_of(model, 0);
  CHECK(point.status == PROXFIT_STATUS_CONVERGED && point.gap <= 1e-12 * point.objective);
  CHECK(point.nonzeros == (elsewhere == 0 ? 3 : 9) && point.beats_null == -1);
  if (lambda_max > 0) NEAR(summary_of(model).lambda_max, lambda_max, 1e-9);
  else CHECK(isnan(summary_of(model).lambda_max));

  double w[9], values[9];
  size_t features[9], columns[9];
  OK(proxfit_model_weights, model, 0, w, 9);
  for (int i = 0; i < 9; i++) NEAR(w[i], i % 4 == 0 ? diagonal : elsewhere, 1e-4);
  OK(proxfit_model_sparse_weights, model, 0, features, columns, values, 9);
  for (size_t i = 0; i < point.nonzeros; i++) CHECK(values[i] == w[features[i] * 3 + columns[i]]);
  release(data, options, model);
}

static void predictions_and_metrics(void) {
  proxfit_data *data = identity();
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  const char *const classes[] = {"a", "b", "é"}, *const features[] = {"x", "y", "z"};
  OK(proxfit_data_set_class_names, data, classes, 3, 0);
  OK(proxfit_data_set_feature_names, data, features, 3);
  proxfit_model *model = fitted(data, options);
  CHECK(says(model, PROXFIT_TEXT_CLASS, 2, "é") && says(model, PROXFIT_TEXT_FEATURE, 1, "y"));

  const proxfit_matrix x = {.data = data};
  double p[9], z[9], table[12];
  int32_t predicted[3];
  OK(proxfit_predict_probabilities, model, 0, &x, NULL, 0, p, 9);
  OK(proxfit_predict_scores, model, 0, &x, NULL, 0, z, 9);
  OK(proxfit_predict, model, 0, &x, NULL, 0, predicted, 3);
  for (int i = 0; i < 9; i++) NEAR(p[i], i % 4 == 0 ? 0.7 : 0.15, 1e-5);
  NEAR(z[0] - z[1], log(14.0 / 3), 1e-5);
  CHECK(predicted[0] == 0 && predicted[1] == 1 && predicted[2] == 2);

  // Without names the labels are the model's classes. The second example is predicted as 1.
  const int32_t truth[] = {0, 0, 2};
  proxfit_data *test = NULL;
  proxfit_metrics metrics = {.size = sizeof metrics};
  OK(proxfit_data_new, &x, truth, 3, 3, &test);
  OK(proxfit_assess, model, 0, test, &metrics);
  NEAR(metrics.accuracy, 2.0 / 3, 1e-15);
  NEAR(metrics.macro_precision, 2.0 / 3, 1e-15);
  NEAR(metrics.macro_recall, 0.5, 1e-15);
  NEAR(metrics.macro_f1, 5.0 / 9, 1e-15);
  NEAR(metrics.log_loss, -log(0.7 * 0.15 * 0.7) / 3, 1e-5);
  CHECK(metrics.classes == 3 && isnan(metrics.auc));
  OK(proxfit_assess_classes, model, 0, test, table, 12);
  CHECK(table[0] == 2 && table[1] == 1 && table[2] == 0.5 && table[11] == 1);
  OK(proxfit_assess_confusion, model, 0, test, table, 9);
  CHECK(table[0] == 1 && table[1] == 1 && table[3] == 0 && table[8] == 1);

  proxfit_sparsity sparsity = {.size = sizeof sparsity};
  size_t kept[3];
  OK(proxfit_model_sparsity, model, 0, &sparsity, kept, 3);
  NEAR(sparsity.zero_fraction, 2.0 / 3, 1e-15);
  CHECK(sparsity.features_used == 3 && kept[2] == 1);
  proxfit_data_free(test);
  release(data, options, model);
}

static void fits_ln_9(proxfit_matrix x) {
  const int32_t labels[] = {1, 0};
  proxfit_data *data = labelled(x, labels, 2);
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  proxfit_model *model = fitted(data, options);
  double w[2], p[4];
  OK(proxfit_model_weights, model, 0, w, 2);
  OK(proxfit_predict_probabilities, model, 0, &x, NULL, 0, p, 4);
  NEAR(w[0], log(9), 1e-5);
  CHECK(w[1] == 0);
  NEAR(p[1], 0.9, 1e-5);
  NEAR(p[3], 0.1, 1e-5);
  release(data, options, model);
}

// The rows are (1, 0) and (-1, 0). The sparse forms are unsorted, with repeats and a stored zero.
static void every_layout_gives_the_same_fit(void) {
  const double by_row[] = {1, 0, -1, 0}, by_column[] = {1, -1, 0, 0};
  const double padded_rows[] = {1, 0, NAN, -1, 0}, padded_columns[] = {1, -1, NAN, 0, 0};
  fits_ln_9(dense(2, 2, by_row));
  proxfit_matrix x = dense(2, 2, padded_rows);
  x.stride = 3, x.count = 5;
  fits_ln_9(x);
  x.layout = PROXFIT_LAYOUT_COLUMN_MAJOR, x.values = padded_columns;
  fits_ln_9(x);
  x.stride = 0, x.count = 4, x.values = by_column;
  fits_ln_9(x);

  const double csr[] = {0.25, 0, 0.75, -1}, csc[] = {0.5, -1, 0.5, 0};
  const int32_t starts32[] = {0, 3, 4}, indices32[] = {0, 1, 0, 0};
  const int64_t starts64[] = {0, 3, 4}, indices64[] = {0, 1, 0, 0};
  for (int form = 0; form < 8; form++) {
    x = dense(2, 2, form & 1 ? csr : csc);
    x.layout = form & 1 ? PROXFIT_LAYOUT_CSR : PROXFIT_LAYOUT_CSC;
    if (form & 2) x.starts32 = starts32;
    else x.starts64 = starts64;
    if (form & 4) x.indices32 = indices32;
    else x.indices64 = indices64;
    fits_ln_9(x);
  }

  const float single_rows[] = {1, 0, NAN, -1, 0}, single_columns[] = {1, -1, 0, 0};
  const float single_csr[] = {0.25, 0, 0.75, -1}, single_csc[] = {0.5, -1, 0.5, 0};
  x = (proxfit_matrix){.layout = PROXFIT_LAYOUT_ROW_MAJOR_F32, .rows = 2, .columns = 2,
                       .values = single_rows, .count = 5, .stride = 3};
  fits_ln_9(x);
  x.layout = PROXFIT_LAYOUT_COLUMN_MAJOR_F32, x.values = single_columns, x.count = 4, x.stride = 0;
  fits_ln_9(x);
  x.layout = PROXFIT_LAYOUT_CSR_F32, x.values = single_csr, x.starts32 = starts32, x.indices32 = indices32;
  fits_ln_9(x);
  x.layout = PROXFIT_LAYOUT_CSC_F32, x.values = single_csc;
  fits_ln_9(x);

  // The middle two rows of four. The others are not read.
  const double larger[] = {NAN, 1, -1, NAN};
  const int32_t all_starts[] = {0, 1, 2, 3, 4}, all_indices[] = {9, 0, 0, 9};
  fits_ln_9((proxfit_matrix){.layout = PROXFIT_LAYOUT_CSR, .rows = 2, .columns = 2, .values = larger,
                             .count = 4, .starts32 = all_starts + 1, .indices32 = all_indices});
}

static void weights_and_offsets(void) {
  const double weights[] = {2, 1}, offsets[] = {1, 1};
  proxfit_data *data = two_points();
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  OK(proxfit_data_set_weights, data, weights, 2);
  OK(proxfit_data_set_offsets, data, offsets, 2);
  proxfit_model *model = fitted(data, options);
  const proxfit_matrix x = {.data = data};
  double w, b, z[4];
  OK(proxfit_model_weights, model, 0, &w, 1);
  OK(proxfit_model_intercepts, model, 0, &b, 1);
  NEAR(w, 2.1235, 1e-4);
  NEAR(b, 0.3889 - 1, 1e-4);
  OK(proxfit_predict_scores, model, 0, &x, offsets, 2, z, 4);
  NEAR(z[1], w + b + 1, 1e-15);
  CHECK(summary_of(model).has_offsets);
  CHECK(proxfit_predict_scores(model, 0, &x, NULL, 0, z, 4, NULL) == PROXFIT_ERROR_INPUT);
  release(data, options, model);
}

static void a_model_keeps_its_options(void) {
  const double settings[][2] = {
      {PROXFIT_OPTION_P, 2},          {PROXFIT_OPTION_Q, 1},         {PROXFIT_OPTION_BY, 1},
      {PROXFIT_OPTION_UNPOWERED, 1},  {PROXFIT_OPTION_ALPHA, 0.75},  {PROXFIT_OPTION_MARGIN, 0.5},
      {PROXFIT_OPTION_NU, 3},         {PROXFIT_OPTION_INTERCEPT, 0}, {PROXFIT_OPTION_STANDARDIZE, 1},
      {PROXFIT_OPTION_SOLVER, 2},     {PROXFIT_OPTION_TOL, 1e-3},    {PROXFIT_OPTION_MAX_ITER, 7},
      {PROXFIT_OPTION_N_LAMBDA, 2},   {PROXFIT_OPTION_TRACE, 1},     {PROXFIT_OPTION_MEMORY_LIMIT, 1e6},
  };
  const size_t count = sizeof settings / sizeof *settings;
  const double factors[] = {1, 2, 3}, *list;
  proxfit_data *data = identity();
  proxfit_options *options = choose(PROXFIT_PENALTY_MIXED, 0), *copy = NULL;
  for (size_t i = 0; i < count; i++) OK(proxfit_options_set, options, (int)settings[i][0], settings[i][1]);
  OK(proxfit_options_set_list, options, PROXFIT_OPTION_PENALTY_FACTORS, factors, 3);
  proxfit_model *model = fitted(data, options);

  double value, trace[8];
  size_t length;
  OK(proxfit_model_options, model, &copy);
  for (size_t i = 0; i < count; i++) {
    OK(proxfit_options_get, copy, (int)settings[i][0], &value);
    CHECK(value == settings[i][1]);
  }
  OK(proxfit_options_get, copy, PROXFIT_OPTION_GAMMA, &value);
  OK(proxfit_options_get_list, copy, PROXFIT_OPTION_PENALTY_FACTORS, &list, &length);
  CHECK(isnan(value) && length == 3 && list[2] == 3);
  proxfit_model *again = fitted(data, copy);
  CHECK(same(model, again));
  OK(proxfit_options_unset, copy, PROXFIT_OPTION_N_LAMBDA);
  OK(proxfit_options_unset, copy, PROXFIT_OPTION_PENALTY_FACTORS);
  OK(proxfit_options_get, copy, PROXFIT_OPTION_N_LAMBDA, &value);
  OK(proxfit_options_get_list, copy, PROXFIT_OPTION_PENALTY_FACTORS, &list, &length);
  CHECK(isnan(value) && length == 0);

  const proxfit_point last = point_of(model, 1);
  OK(proxfit_model_trace, model, 1, trace, 8);
  CHECK(last.trace_length > 1 && trace[last.trace_length - 1] < trace[0]);
  OK(proxfit_model_find, model, last.lambda * (1 + 1e-9), &length);
  CHECK(length == 1);
  release(NULL, copy, again);
  release(data, options, model);
}

static int stop_after_two(const proxfit_progress *progress, void *calls) {
  size_t done, total;
  double lambda;
  OK(proxfit_progress_get, progress, &done, &total, &lambda);
  CHECK(done <= 2 && (done == 0 || (total == 4 && lambda > 0)));
  ++*(int *)calls;
  return done == 2;
}

static void a_callback_stops_the_fit(const proxfit_data *data) {
  int calls = 0;
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  OK(proxfit_options_set_callback, options, stop_after_two, &calls);
  proxfit_model *model = fitted(data, options);
  CHECK(calls >= 2 && summary_of(model).lambdas == 3);
  CHECK(point_of(model, 1).status == PROXFIT_STATUS_CONVERGED);
  CHECK(point_of(model, 2).status == PROXFIT_STATUS_STOPPED);
  release(NULL, options, model);
}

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

static void the_memory_limit_does_not_hide_convergence(const proxfit_data *data) {
  const double lambdas[] = {1e-3, 1e-5};
  proxfit_options *options = choose(PROXFIT_PENALTY_RIDGE, 1);
  OK(proxfit_options_set_list, options, PROXFIT_OPTION_LAMBDA, lambdas, 2);
  OK(proxfit_options_set, options, PROXFIT_OPTION_MEMORY_LIMIT, 1);
  for (int hurried = 0; hurried < 2; hurried++) {
    if (hurried) OK(proxfit_options_set, options, PROXFIT_OPTION_MAX_ITER, 1);
    proxfit_model *model = fitted(data, options);
    CHECK(summary_of(model).ended_at_memory_limit && point_of(model, 0).converged == !hurried);
    CHECK(point_of(model, 0).status == (hurried ? PROXFIT_STATUS_MAX_ITER : PROXFIT_STATUS_MEMORY_LIMIT));
    proxfit_model_free(model);
  }
  proxfit_options_free(options);
}

// The shards' labels are {1, 2, 3} and {1, 3, 4}, and only the second has a third feature.
static void shards_agree_on_classes_and_width(void) {
  const char *const names[] = {"1", "2", "3", "4"};
  const char *const texts[] = {"1 1:1\n2 1:1\n3 2:3\n", "1 3:1\n+3 2:3\n4 1:1\n"};
  proxfit_schema schema = {.size = sizeof schema, .names = names, .classes = 4, .features = 3, .numeric = 1};
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  proxfit_data *shard = NULL;
  for (int at = 0; at < 2; at++) {
    const double w[3 * 4] = {0}, b[4] = {0};
    double value, gradient[3 * 4], b_gradient[4];
    OK(proxfit_data_parse_shard, texts[at], strlen(texts[at]), &schema, &shard);
    OK(proxfit_loss_mean, options, shard, w, b, 3, 4, &value, gradient, b_gradient);
    NEAR(gradient[1 * 4 + 2], -0.75, 1e-15);
    proxfit_data_free(shard);
  }
  schema.classes = 3;
  REFUSED("line 3: the label \"4\" is not one of the given classes", proxfit_data_parse_shard, texts[1],
          strlen(texts[1]), &schema, &shard);
  proxfit_options_free(options);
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

static void files_and_text(const char *locale) {
  if (locale) CHECK(setlocale(LC_NUMERIC, locale) && *localeconv()->decimal_point == ',');
  const char text[] = "yes 1:0.1e1 # a comment\nno 1:-1.0\n", other[] = "yes 1:2\n";
  FILE *file = fopen("models.svm", "w");
  CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
  proxfit_data *data = NULL, *test = NULL;
  size_t examples, features, classes;
  OK(proxfit_data_read, "models.svm", 0, NULL, &data);
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  proxfit_model *model = fitted(data, options), *loaded = NULL;
  OK(proxfit_model_save, model, "models.proxfit");
  CHECK(setlocale(LC_NUMERIC, "C"));
  OK(proxfit_model_load, "models.proxfit", &loaded);
  CHECK(same(model, loaded) && says(loaded, PROXFIT_TEXT_CLASS, 1, "yes"));
  CHECK(remove("models.svm") == 0 && remove("models.proxfit") == 0);

  OK(proxfit_data_parse, other, strlen(other), 0, loaded, &test);
  OK(proxfit_data_shape, test, &examples, &features, &classes);
  CHECK(examples == 1 && features == 1 && classes == 2);
  proxfit_metrics metrics = {.size = sizeof metrics};
  OK(proxfit_assess, loaded, 0, test, &metrics);
  NEAR(metrics.log_loss, log(82.0 / 81), 1e-5);
  release(test, NULL, loaded);
  release(data, options, model);
}

typedef struct {
  const proxfit_data *data;
  const proxfit_options *options;
  const proxfit_model *serial;
  double probabilities[ROWS * CLASSES];
} shared;

static void *fit_and_predict(void *argument) {
  const shared *all = argument;
  const proxfit_matrix x = {.data = all->data};
  for (int round = 0; round < 10; round++) {
    double p[ROWS * CLASSES];
    proxfit_model *model = fitted(all->data, all->options);
    OK(proxfit_predict_probabilities, round % 2 ? model : all->serial, 3, &x, NULL, 0, p, ROWS * CLASSES);
    CHECK(same(model, all->serial) && memcmp(p, all->probabilities, sizeof p) == 0);
    proxfit_model_free(model);
  }
  return NULL;
}

static void four_threads_get_the_serial_bits(const proxfit_data *data) {
  proxfit_options *options = choose(PROXFIT_PENALTY_EXCLUSIVE, 0);
  proxfit_model *serial = fitted(data, options);
  shared all = {data, options, serial, {0}};
  const proxfit_matrix x = {.data = data};
  OK(proxfit_predict_probabilities, serial, 3, &x, NULL, 0, all.probabilities, ROWS * CLASSES);
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) CHECK(pthread_create(&threads[i], NULL, fit_and_predict, &all) == 0);
  for (int i = 0; i < 4; i++) CHECK(pthread_join(threads[i], NULL) == 0);
  release(NULL, options, serial);
}

// (1 - w)^2 + 0.1 w is least at 0.95.
static void the_squared_hinge(void) {
  proxfit_data *data = two_points();
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  OK(proxfit_options_set, options, PROXFIT_OPTION_LOSS, PROXFIT_LOSS_SQUARED_HINGE);
  proxfit_model *model = fitted(data, options);
  const proxfit_matrix x = {.data = data};
  const double scores[] = {0.5, -2, 0.25};
  double value, out[4];
  OK(proxfit_model_weights, model, 0, &value, 1);
  NEAR(value, 0.95, 1e-6);
  REFUSED("the squared-hinge loss gives no probabilities", proxfit_predict_probabilities, model, 0, &x,
          NULL, 0, out, 4);
  OK(proxfit_loss_value, options, scores, 3, 0, &value, out);
  CHECK(value == 0.5 * 0.5 + 1.25 * 1.25 && out[0] == -1 && out[1] == 0 && out[2] == 2.5);
  release(data, options, model);
}

static double odds_of_the_intercept(const proxfit_data *data, const proxfit_options *options) {
  proxfit_model *model = fitted(data, options);
  double intercept;
  OK(proxfit_model_intercepts, model, 0, &intercept, 1);
  proxfit_model_free(model);
  return exp(intercept);
}

// No feature enters at this lambda, so the odds are those of the classes' total weights.
static void class_weights_multiply_the_examples_weights(void) {
  const double values[] = {1, 2, 3, 4}, weights[] = {1, 1, 2, 1};
  const int32_t labels[] = {0, 0, 0, 1};
  proxfit_data *data = labelled(dense(4, 1, values), labels, 2);
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 100);
  proxfit_model *model = NULL;
  OK(proxfit_data_set_weights, data, weights, 4);
  SET_LIST(options, PROXFIT_OPTION_CLASS_WEIGHTS, 1, 6);
  NEAR(odds_of_the_intercept(data, options), 1.5, 1e-5);
  REFUSED("class-weights is 0; it must be positive and finite", proxfit_options_set, options,
          PROXFIT_OPTION_CLASS_WEIGHTS, 0);
  SET_LIST(options, PROXFIT_OPTION_CLASS_WEIGHTS, 1, 2, 3);
  REFUSED("there are 3 class weights for 2 classes", proxfit_fit, data, options, &model);
  OK(proxfit_options_set, options, PROXFIT_OPTION_BALANCED_CLASSES, 1);
  REFUSED("class-weights does not go with balanced-classes", proxfit_fit, data, options, &model);
  OK(proxfit_options_unset, options, PROXFIT_OPTION_CLASS_WEIGHTS);
  NEAR(odds_of_the_intercept(data, options), 1, 1e-5);
  release(data, options, model);
}

static void a_warm_start_saves_iterations(const proxfit_data *data) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.01);
  proxfit_model *cold = fitted(data, options), *start = reloaded(cold);
  OK(proxfit_options_set_warm_start, options, start);
  proxfit_model_free(start);
  proxfit_model *warm = fitted(data, options), *none = NULL;
  CHECK(point_of(warm, 0).converged && 2 * point_of(warm, 0).iterations < point_of(cold, 0).iterations);
  NEAR(point_of(warm, 0).objective, point_of(cold, 0).objective, 1e-11);

  proxfit_data *other = two_points();
  REFUSED("the warm start has the class \"2\", which the data lacks", proxfit_fit, other, options, &none);
  OK(proxfit_options_set_warm_start, options, NULL);
  proxfit_model *again = fitted(data, options);
  CHECK(same(again, cold));
  release(other, options, cold);
  proxfit_model_free(warm);
  proxfit_model_free(again);
}

int main(int argc, char **argv) {
  srand(1);
  const int first_random = rand();
  srand(1);

  the_version_and_names_are_the_headers();
  three_classes(PROXFIT_PENALTY_LASSO, log(14.0 / 3), 0, 2.0 / 9);
  three_classes(PROXFIT_PENALTY_GROUP, 1.2126, -0.6063, sqrt(6) / 9);
  three_classes(PROXFIT_PENALTY_EXCLUSIVE, 1.2298, 0, 0);
  predictions_and_metrics();
  every_layout_gives_the_same_fit();
  weights_and_offsets();
  the_squared_hinge();
  class_weights_multiply_the_examples_weights();
  a_model_keeps_its_options();
  files_and_text(argc > 1 ? argv[1] : NULL);

  proxfit_data *data = noisy(ROWS, FEATURES, CLASSES, noisy_values, noisy_labels);
  a_callback_stops_the_fit(data);
  a_warm_start_saves_iterations(data);
  cross_validation_equals_its_steps(data);
  a_file_records_the_choice_of_lambda(data);
  the_memory_limit_does_not_hide_convergence(data);
  shards_agree_on_classes_and_width();
  macro_f1_is_pooled_from_the_steps_counts();
  four_threads_get_the_serial_bits(data);
  proxfit_data_free(data);
  CHECK(rand() == first_random);
  return 0;
}
