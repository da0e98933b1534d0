// Fits and predictions give the known answers.
#include "fixtures.h"

#include <math.h>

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

int main(void) {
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
  CHECK(rand() == first_random);
  return 0;
}
