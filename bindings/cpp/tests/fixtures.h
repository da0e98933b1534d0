// Small problems with known answers.
#ifndef FIXTURES_H
#define FIXTURES_H

#include "check.h"

static inline proxfit_matrix dense(size_t rows, size_t columns, const double *values) {
  proxfit_matrix x;
  memset(&x, 0, sizeof x);
  x.rows = rows;
  x.columns = columns;
  x.values = values;
  x.count = rows * columns;
  return x;
}

static inline proxfit_data *labelled(proxfit_matrix x, const int32_t *labels, size_t classes) {
  proxfit_data *data = NULL;
  OK(proxfit_data_new, &x, labels, x.rows, classes, &data);
  return data;
}

// x = (1, -1), y = (1, 0). The lasso at lambda 0.1 has w = ln 9.
static inline proxfit_data *two_points(void) {
  static const double values[] = {1, -1};
  static const int32_t labels[] = {1, 0};
  return labelled(dense(2, 1, values), labels, 2);
}

// One example of each of three classes, on its own axis.
static inline proxfit_data *identity(void) {
  static const double values[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
  static const int32_t labels[] = {0, 1, 2};
  return labelled(dense(3, 3, values), labels, 3);
}

// Noise, in which class k stands out in feature k. The data borrows the two arrays.
static inline proxfit_data *noisy(size_t rows, size_t columns, size_t classes, double *values,
                                  int32_t *labels) {
  uint32_t state = 1;
  for (size_t i = 0; i < rows; i++) {
    labels[i] = (int32_t)(i % classes);
    for (size_t j = 0; j < columns; j++) {
      state = state * 1664525u + 1013904223u;
      values[i * columns + j] = state / 2147483648.0 - 1 + (j == i % classes);
    }
  }
  return labelled(dense(rows, columns, values), labels, classes);
}

// One lambda at a tight tolerance, or for a lambda of 0 a short path.
static inline proxfit_options *choose(int penalty, double lambda) {
  proxfit_options *options = NULL;
  OK(proxfit_options_new, &options);
  OK(proxfit_options_set, options, PROXFIT_OPTION_PENALTY, penalty);
  if (lambda > 0) {
    OK(proxfit_options_set, options, PROXFIT_OPTION_LAMBDA, lambda);
    OK(proxfit_options_set, options, PROXFIT_OPTION_TOL, 1e-12);
  } else {
    OK(proxfit_options_set, options, PROXFIT_OPTION_N_LAMBDA, 4);
    OK(proxfit_options_set, options, PROXFIT_OPTION_LAMBDA_MIN_RATIO, 0.01);
  }
  return options;
}

#define SET_LIST(options, option, ...)                                                             \
  do {                                                                                             \
    const double list_[] = {__VA_ARGS__};                                                          \
    OK(proxfit_options_set_list, options, option, list_, sizeof list_ / sizeof *list_);            \
  } while (0)

static inline proxfit_model *fitted(const proxfit_data *data, const proxfit_options *options) {
  proxfit_model *model = NULL;
  OK(proxfit_fit, data, options, &model);
  return model;
}

static inline proxfit_point point_of(const proxfit_model *model, size_t index) {
  proxfit_point point;
  memset(&point, 0, sizeof point);
  point.size = sizeof point;
  OK(proxfit_model_point, model, index, &point);
  return point;
}

static inline proxfit_summary summary_of(const proxfit_model *model) {
  proxfit_summary summary;
  memset(&summary, 0, sizeof summary);
  summary.size = sizeof summary;
  OK(proxfit_model_summary, model, &summary);
  return summary;
}

static inline int says(const proxfit_model *model, int list, size_t item, const char *expected) {
  const char *text;
  size_t length;
  OK(proxfit_model_text, model, list, item, &text, &length);
  return strcmp(text, expected) == 0 && length == strlen(expected);
}

// A copy that has been through the model's bytes.
static inline proxfit_model *reloaded(const proxfit_model *model) {
  unsigned char bytes[16384];
  size_t count;
  proxfit_model *copy = NULL;
  OK(proxfit_model_to_bytes, model, bytes, sizeof bytes, &count);
  OK(proxfit_model_from_bytes, bytes, count, &copy);
  return copy;
}

static inline void release(proxfit_data *data, proxfit_options *options, proxfit_model *model) {
  proxfit_data_free(data);
  proxfit_options_free(options);
  proxfit_model_free(model);
}

// Whether two models have the same bytes, and so the same bits.
static inline int same(const proxfit_model *a, const proxfit_model *b) {
  unsigned char bytes[2][16384];
  size_t count[2];
  OK(proxfit_model_to_bytes, a, bytes[0], sizeof bytes[0], &count[0]);
  OK(proxfit_model_to_bytes, b, bytes[1], sizeof bytes[1], &count[1]);
  return count[0] == count[1] && memcmp(bytes[0], bytes[1], count[0]) == 0;
}

#endif
