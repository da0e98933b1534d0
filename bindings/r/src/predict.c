// Predictions.

#include "call.h"

#include <string.h>

// The library checks a plain matrix at every lambda, and a data handle only when it is made.
static proxfit_matrix checked_once(Call *call, proxfit_matrix x) {
  if (x.rows == 0) return x;
  int *labels = (int *)S_alloc(x.rows, sizeof *labels);
  CHECKED(proxfit_data_new, &x, labels, x.rows, 1, &call->data);
  return (proxfit_matrix){.data = call->data};
}

// For each index, a rows-by-labels slab of 0 and 1.
static void put_label_sets(Call *call, const proxfit_matrix *x, size_t rows, size_t labels) {
  Numbers indices = numbers(call->arguments, "index");
  Numbers offsets = numbers(call->arguments, "offsets");
  int *out = INTEGER(put(call, "value", Rf_allocVector(INTSXP, rows * labels * indices.count)));
  int *by_row = (int *)R_alloc(rows * labels, sizeof *by_row);
  for (size_t at = 0; at < indices.count && rows > 0; at++) {
    R_CheckUserInterrupt();
    CHECKED(proxfit_predict_labels, get_model(call), (size_t)indices.values[at], x, offsets.values,
            offsets.count, by_row, rows * labels);
    for (size_t label = 0; label < labels; label++) {
      for (size_t row = 0; row < rows; row++) *out++ = by_row[row * labels + label];
    }
  }
}

// For each index: the class of each row, or a rows-by-columns slab of scores or probabilities.
void r_predict(Call *call) {
  proxfit_model *model = get_model(call);
  proxfit_summary summary = summary_of(call, model);
  Numbers indices = numbers(call->arguments, "index");
  Numbers offsets = numbers(call->arguments, "offsets");
  const char *type = word(call->arguments, "type");
  proxfit_matrix given = matrix_from(item(call->arguments, "x", VECSXP));
  proxfit_matrix x = checked_once(call, given);
  size_t rows = given.rows, classes = summary.classes;

  if (strcmp(type, "class") == 0 && summary.multi_label) {
    put_label_sets(call, &x, rows, classes);
    return;
  }
  if (strcmp(type, "class") == 0) {
    int *labels = INTEGER(put(call, "value", Rf_allocVector(INTSXP, rows * indices.count)));
    for (size_t at = 0; at < indices.count && rows > 0; at++, labels += rows) {
      R_CheckUserInterrupt();
      CHECKED(proxfit_predict, model, (size_t)indices.values[at], &x, offsets.values, offsets.count,
              labels, rows);
    }
    return;
  }

  double *out = put_numbers(call, "value", rows * summary.columns * indices.count);
  double *by_row = (double *)R_alloc(rows * classes, sizeof *by_row);
  for (size_t at = 0; at < indices.count && rows > 0; at++) {
    R_CheckUserInterrupt();
    CHECKED((strcmp(type, "link") == 0 ? proxfit_predict_scores : proxfit_predict_probabilities),
            model, (size_t)indices.values[at], &x, offsets.values, offsets.count, by_row,
            rows * classes);
    for (size_t k = classes - summary.columns; k < classes; k++) {
      for (size_t row = 0; row < rows; row++) *out++ = by_row[row * classes + k];
    }
  }
}
