// How well fits predict labelled examples.

#include "call.h"

#include <string.h>

static SEXP copied(const double *values, size_t count) {
  SEXP copy = Rf_allocVector(REALSXP, count);
  for (size_t at = 0; at < count; at++) REAL(copy)[at] = or_na(values[at]);
  return copy;
}

static SEXP measures_at(Call *call, size_t index) {
  proxfit_metrics metrics = {.size = sizeof metrics};
  proxfit_sparsity sparsity = {.size = sizeof sparsity};
  CHECKED(proxfit_assess, call->model, index, call->data, &metrics);
  CHECKED(proxfit_model_sparsity, call->model, index, &sparsity, NULL, 0);
  double row[] = {metrics.accuracy,        metrics.macro_precision, metrics.macro_recall,
                  metrics.macro_f1,        metrics.log_loss,        metrics.auc,
                  sparsity.zero_fraction,  sparsity.std_class,      sparsity.std_feature,
                  metrics.micro_precision, metrics.micro_recall,    metrics.micro_f1,
                  metrics.hamming_loss,    metrics.deviance,        metrics.mse,
                  metrics.mae};
  return copied(row, sizeof row / sizeof *row);
}

// For each index, the numbers of one table: "measures", "classes", "confusion" or "roc".
void r_assess(Call *call) {
  const char *table = word(call->arguments, "table");
  Numbers indices = numbers(call->arguments, "index");
  size_t examples, features, classes;
  proxfit_model *model = get_model(call);
  CHECKED(proxfit_data_shape, get_data(call), &examples, &features, &classes);
  int is_roc = strcmp(table, "roc") == 0, is_confusion = strcmp(table, "confusion") == 0;
  size_t capacity = is_roc ? 2 * examples : classes * (is_confusion ? classes : 4);
  double *values = (double *)S_alloc(capacity, sizeof *values);
  SEXP tables = put(call, "value", Rf_allocVector(VECSXP, indices.count));
  for (size_t at = 0; at < indices.count; at++) {
    R_CheckUserInterrupt();
    size_t index = (size_t)indices.values[at], points;
    if (strcmp(table, "measures") == 0) {
      SET_VECTOR_ELT(tables, at, measures_at(call, index));
    } else if (is_roc) {
      CHECKED(proxfit_assess_roc, model, index, call->data, values, capacity, &points);
      SET_VECTOR_ELT(tables, at, copied(values, 2 * points));
    } else {
      CHECKED((is_confusion ? proxfit_assess_confusion : proxfit_assess_classes), model, index,
              call->data, values, capacity);
      SET_VECTOR_ELT(tables, at, copied(values, capacity));
    }
  }
}
