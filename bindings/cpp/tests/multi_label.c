// Sets of labels: from arrays, text and shards, through fits to predictions and metrics.
#include "fixtures.h"

#include <math.h>

// The corners of a square. A corner has label k if its feature k is 1.
static const double corners[] = {-1, -1, 1, -1, -1, 1, 1, 1};
static const size_t corner_starts[] = {0, 0, 1, 2, 4};
static const int32_t corner_labels[] = {0, 1, 1, 0};

static proxfit_data *square(const size_t *starts, const int32_t *labels) {
  const proxfit_matrix x = dense(4, 2, corners);
  proxfit_data *data = NULL;
  OK(proxfit_data_new_multi_label, &x, starts, labels, starts[4], 2, &data);
  return data;
}

// At lambda 0.1 each label has the weight of two_points() on its own feature.
static void check_is_diagonal(const proxfit_model *model, double weight) {
  const proxfit_summary summary = summary_of(model);
  CHECK(summary.multi_label && summary.classes == 2 && summary.columns == 2);
  double w[4];
  OK(proxfit_model_weights, model, 0, w, 4);
  for (int i = 0; i < 4; i++) NEAR(w[i], i % 3 == 0 ? weight : 0, 1e-5);
}

static void the_loss_adds_up_over_labels(const proxfit_data *data, int loss, double weight) {
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  OK(proxfit_options_set, options, PROXFIT_OPTION_LOSS, loss);
  if (loss == PROXFIT_LOSS_HINGE) OK(proxfit_options_set, options, PROXFIT_OPTION_TOL, 1e-7);
  proxfit_model *model = fitted(data, options);
  check_is_diagonal(model, weight);

  const double w[] = {weight, 0, 0, weight}, b[] = {0, 0};
  double one_label, all, gradient[4], b_gradient[2];
  OK(proxfit_loss_value, options, &weight, 1, 1, &one_label, NULL);
  OK(proxfit_loss_mean, options, data, w, b, 2, 2, &all, gradient, b_gradient);
  NEAR(all, 2 * one_label, 1e-15);
  NEAR(point_of(model, 0).loss, all, 1e-5);
  if (loss != PROXFIT_LOSS_HINGE) NEAR(gradient[3], -0.1, 1e-12);
  release(NULL, options, model);
}

static void each_label_is_predicted_alone(const proxfit_model *model) {
  const proxfit_matrix x = dense(4, 2, corners), row = dense(1, 2, corners + 2);
  int32_t has_label[8];
  double p[8];
  OK(proxfit_predict_labels, model, 0, &x, NULL, 0, has_label, 8);
  OK(proxfit_predict_probabilities, model, 0, &x, NULL, 0, p, 8);
  for (int i = 0; i < 8; i++) {
    CHECK(has_label[i] == (corners[i] > 0));
    NEAR(p[i], corners[i] > 0 ? 0.9 : 0.1, 1e-5);
  }
  OK(proxfit_predict_labels, model, 0, &row, NULL, 0, has_label, 2);
  CHECK(has_label[0] == 1 && has_label[1] == 0);
  const char *name;
  OK(proxfit_model_text, model, PROXFIT_TEXT_COLUMN, 0, &name, NULL);
  CHECK(strcmp(name, "0") == 0);
}

static void two_labels_have_two_columns_of_offsets(void) {
  proxfit_data *data = square(corner_starts, corner_labels);
  REFUSED("offsets has 4 values; expected 8", proxfit_data_set_offsets, data, corners, 4);
  OK(proxfit_data_set_offsets, data, corners, 8);
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  proxfit_model *model = fitted(data, options);
  check_is_diagonal(model, log(9) - 1);
  const proxfit_matrix row = dense(1, 2, corners + 2);
  const double reversing[] = {-5, 5};
  int32_t has_label[2];
  OK(proxfit_predict_labels, model, 0, &row, reversing, 2, has_label, 2);
  CHECK(has_label[0] == 0 && has_label[1] == 1);
  release(data, options, model);
}

// The model predicts {}, {0}, {1}, {0, 1}, and the truth is {0}, {0}, {0, 1}, {0, 1}.
static void metrics_count_each_decision(const proxfit_model *model) {
  const size_t starts[] = {0, 1, 2, 4, 6};
  const int32_t labels[] = {0, 0, 0, 1, 0, 1};
  proxfit_data *data = square(starts, labels);
  proxfit_metrics metrics = {.size = sizeof metrics};
  OK(proxfit_assess, model, 0, data, &metrics);
  CHECK(metrics.classes == 2 && metrics.accuracy == 0.5 && isnan(metrics.auc));
  CHECK(metrics.micro_precision == 1 && metrics.hamming_loss == 0.25);
  NEAR(metrics.micro_recall, 4.0 / 6, 1e-15);
  NEAR(metrics.micro_f1, 0.8, 1e-15);
  NEAR(metrics.macro_f1, 5.0 / 6, 1e-15);
  NEAR(metrics.log_loss, -(6 * log(0.9) + 2 * log(0.1)) / 4, 1e-4);
  double table[8];
  OK(proxfit_assess_classes, model, 0, data, table, 8);
  CHECK(table[0] == 4 && table[1] == 1 && table[2] == 0.5 && table[4] == 2 && table[7] == 1);

  // Names match the labels the other way round.
  const char *const names[] = {"1", "0"};
  OK(proxfit_data_set_class_names, data, names, 2, 1);
  OK(proxfit_assess, model, 0, data, &metrics);
  CHECK(metrics.hamming_loss == 0.5);
  proxfit_data_free(data);
}

static void one_class_for_each_row_is_a_set_of_one(const proxfit_model *model) {
  const int32_t labels[] = {0, 0, 1, 1};
  proxfit_data *data = labelled(dense(4, 2, corners), labels, 2);
  proxfit_metrics metrics = {.size = sizeof metrics};
  OK(proxfit_assess, model, 0, data, &metrics);
  CHECK(metrics.accuracy == 0.5 && metrics.hamming_loss == 0.25);
  proxfit_data_free(data);
}

static void text_gives_the_model_of_arrays(const proxfit_options *options) {
  const char *text = " 1:-1 2:-1\n0 1:1 2:-1\n1 1:-1 2:1\n1,0 1:1 2:1\n";
  proxfit_data *data = NULL, *fresh = NULL;
  OK(proxfit_data_parse_multi_label, text, strlen(text), 0, &data);
  proxfit_model *model = fitted(data, options);
  check_is_diagonal(model, log(9));

  // The model says that the text has sets. Label 7 is new to it, and is never predicted.
  text = "1,7 1:-1 2:1\n";
  OK(proxfit_data_parse, text, strlen(text), 0, model, &fresh);
  proxfit_metrics metrics = {.size = sizeof metrics};
  OK(proxfit_assess, model, 0, fresh, &metrics);
  CHECK(metrics.classes == 3 && metrics.micro_precision == 1 && metrics.micro_recall == 0.5);
  proxfit_data_free(fresh);
  release(data, NULL, model);
}

static void a_shard_has_the_schemas_labels(const proxfit_options *options) {
  const char *const names[] = {"a", "b", "c"}, *text = "c,a 1:1\n 1:3\n";
  proxfit_schema schema = {.size = sizeof schema, .names = names, .classes = 3, .features = 2, .multi_label = 1};
  proxfit_data *shard = NULL;
  OK(proxfit_data_parse_shard, text, strlen(text), &schema, &shard);
  const double zeros[6] = {0};
  double value, gradient[6], b_gradient[3];
  OK(proxfit_loss_mean, options, shard, zeros, zeros, 2, 3, &value, gradient, b_gradient);
  NEAR(value, 3 * log(2), 1e-15);
  for (int i = 0; i < 6; i++) NEAR(gradient[i], i > 2 ? 0 : i == 1 ? 1 : 0.5, 1e-15);
  proxfit_data_free(shard);

  // A schema from before that field does not have it read.
  schema.size = offsetof(proxfit_schema, multi_label);
  CHECK(proxfit_data_parse_shard(text, strlen(text), &schema, &shard, NULL) == PROXFIT_ERROR_INPUT);
  text = "c 1:1\n";
  OK(proxfit_data_parse_shard, text, strlen(text), &schema, &shard);
  OK(proxfit_loss_mean, options, shard, zeros, zeros, 2, 3, &value, gradient, b_gradient);
  NEAR(value, log(3), 1e-15);
  proxfit_data_free(shard);
}

static void micro_f1_is_the_same_whole_and_in_steps(void) {
  enum { ROWS = 30, LABELS = 3, FOLDS = 3, LAMBDAS = 4, WIDEST = 16 };
  double values[ROWS * LABELS], lambdas[LAMBDAS], scores[FOLDS * LAMBDAS * WIDEST];
  int32_t labels[ROWS * LABELS];
  size_t starts[ROWS + 1] = {0}, count = 0, scored;
  proxfit_data_free(noisy(ROWS, LABELS, LABELS, values, labels));
  for (int i = 0; i < ROWS * LABELS; i++) {
    if ((values[i] > 0.3) != (i % 7 == 0)) labels[count++] = i % LABELS;
    starts[i / LABELS + 1] = count;
  }
  const proxfit_matrix x = dense(ROWS, LABELS, values);
  proxfit_data *data = NULL;
  OK(proxfit_data_new_multi_label, &x, starts, labels, count, LABELS, &data);
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0);
  proxfit_selection selection = {.size = sizeof selection, .folds = FOLDS, .measure = PROXFIT_MEASURE_MICRO_F1};
  proxfit_model *whole = NULL, *combined = NULL, *model = fitted(data, options);
  OK(proxfit_cross_validate, data, options, &selection, &whole);
  const proxfit_summary summary = summary_of(whole);
  CHECK(summary.measure == PROXFIT_MEASURE_MICRO_F1);
  CHECK(point_of(whole, summary.best).cv_mean > point_of(whole, 0).cv_mean);

  int converged[FOLDS * LAMBDAS];
  OK(proxfit_folds_width, data, options, &selection, &selection.width);
  CHECK(selection.width > 1 && selection.width <= WIDEST);
  for (size_t at = 0; at < LAMBDAS; at++) lambdas[at] = point_of(model, at).lambda;
  for (size_t fold = 0; fold < FOLDS; fold++) {
    OK(proxfit_folds_score, data, options, &selection, fold, lambdas, LAMBDAS,
       scores + fold * LAMBDAS * selection.width, converged + fold * LAMBDAS, &scored);
  }
  OK(proxfit_folds_combine, data, options, &selection, model, scores, converged, FOLDS * LAMBDAS, &combined);
  CHECK(same(whole, combined));
  release(data, options, model);
  proxfit_model_free(whole);
  proxfit_model_free(combined);
}

static void what_needs_one_class_refuses_sets(const proxfit_data *data, const proxfit_model *model) {
  const proxfit_matrix row = dense(1, 2, corners);
  const char *no_guarantees = "guarantees do not go with a multi-label model";
  proxfit_bound bound = {.size = sizeof bound};
  proxfit_robustness robustness = {.size = sizeof robustness};
  int32_t label;
  double out[4] = {1, 1, 1, 1};
  REFUSED("the model is multi-label, so it predicts sets of labels, not one class", proxfit_predict, model, 0,
          &row, NULL, 0, &label, 1);
  REFUSED("a multi-label model has no confusion matrix", proxfit_assess_confusion, model, 0, data, out, 4);
  REFUSED(no_guarantees, proxfit_certified_radii, model, 0, &row, NULL, 0, PROXFIT_NOISE_L2, NULL, out, 1);
  REFUSED(no_guarantees, proxfit_weakest_direction, model, 0, &row, NULL, 0, 0, PROXFIT_NOISE_L2, NULL, out, 2);
  REFUSED(no_guarantees, proxfit_certified_accuracy, model, 0, data, PROXFIT_NOISE_L2, NULL, out, 1, out + 1);
  REFUSED(no_guarantees, proxfit_robust_loss, model, 0, data, PROXFIT_NOISE_SET_PAPER, NULL, 1, &robustness,
          NULL, NULL, 0);
  REFUSED(no_guarantees, proxfit_clipped_hinge_loss, model, 0, data, out);
  REFUSED(no_guarantees, proxfit_bound_margin, model, 0, data, 0.05, &bound);
  REFUSED(no_guarantees, proxfit_bound_fitted_norm, model, 0, data, 1, 0.05, &bound);
  REFUSED(no_guarantees, proxfit_bound_fixed_norm, model, 0, data, 100, 100, 0.05, &bound);
  REFUSED("the Lq bound is for two classes, with one column of weights, not 2", proxfit_bound_lq, model,
          0, data, 0.5, 100, 100, 0.05, &bound);
  REFUSED("multi-label does not go with penalty lq", proxfit_lq_update, data, 0.1, 0.5, out, out + 2, 2, NULL,
          &bound.value);

  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  proxfit_model *none = NULL;
  OK(proxfit_options_set, options, PROXFIT_OPTION_BALANCED_CLASSES, 1);
  REFUSED("multi-label does not go with class-weights", proxfit_fit, data, options, &none);
  proxfit_options_free(options);
}

static void a_model_of_one_class_refuses_sets(const proxfit_data *sets, proxfit_options *options) {
  const int32_t labels[] = {0, 1, 0, 1};
  proxfit_data *data = labelled(dense(4, 2, corners), labels, 2);
  proxfit_model *model = fitted(data, options), *none = NULL;
  const char *clash = "the examples are multi-label, but the model predicts one class";
  const proxfit_selection selection = {.size = sizeof selection, .validation = sets};
  const proxfit_matrix x = {.data = sets};
  proxfit_metrics metrics = {.size = sizeof metrics};
  int32_t has_label[8];
  double value;
  REFUSED(clash, proxfit_assess, model, 0, sets, &metrics);
  REFUSED(clash, proxfit_cross_validate, data, options, &selection, &none);
  REFUSED("guarantees do not go with multi-label data", proxfit_clipped_hinge_loss, model, 0, sets, &value);
  REFUSED("the model predicts one class, not a set of labels", proxfit_predict_labels, model, 0, &x, NULL, 0,
          has_label, 8);
  OK(proxfit_options_set_warm_start, options, model);
  REFUSED("the warm start is not multi-label, but the data is multi-label", proxfit_fit, sets, options, &none);
  release(data, NULL, model);
}

int main(void) {
  proxfit_data *data = square(corner_starts, corner_labels);
  proxfit_options *options = choose(PROXFIT_PENALTY_LASSO, 0.1);
  proxfit_model *original = fitted(data, options), *model = reloaded(original);
  the_loss_adds_up_over_labels(data, PROXFIT_LOSS_LOG, log(9));
  the_loss_adds_up_over_labels(data, PROXFIT_LOSS_HINGE, 1);
  the_loss_adds_up_over_labels(data, PROXFIT_LOSS_SQUARED_HINGE, 0.95);
  each_label_is_predicted_alone(model);
  two_labels_have_two_columns_of_offsets();
  metrics_count_each_decision(model);
  one_class_for_each_row_is_a_set_of_one(model);
  text_gives_the_model_of_arrays(options);
  a_shard_has_the_schemas_labels(options);
  micro_f1_is_the_same_whole_and_in_steps();
  what_needs_one_class_refuses_sets(data, model);
  a_model_of_one_class_refuses_sets(data, options);
  release(data, options, model);
  proxfit_model_free(original);
  return 0;
}
