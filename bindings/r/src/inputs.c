// The library's handles, made from R's lists. R/inputs.R and R/options.R make those lists.

#include "call.h"

#include <string.h>

// The name of a value, or NULL past the enumeration's end.
static const char *name_of(int enumeration, int value) {
  const char *name = NULL;
  proxfit_name(enumeration, value, &name, NULL);
  return name;
}

static void put_enumeration(Call *call, const char *title, int enumeration) {
  int count = 0;
  while (name_of(enumeration, count)) count++;
  SEXP names = put(call, title, Rf_allocVector(STRSXP, count));
  for (int at = 0; at < count; at++) SET_STRING_ELT(names, at, Rf_mkChar(name_of(enumeration, at)));
}

void r_enumerations(Call *call) {
  put_enumeration(call, "penalty", PROXFIT_ENUM_PENALTY);
  put_enumeration(call, "by", PROXFIT_ENUM_BY);
  put_enumeration(call, "loss", PROXFIT_ENUM_LOSS);
  put_enumeration(call, "solver", PROXFIT_ENUM_SOLVER);
  put_enumeration(call, "status", PROXFIT_ENUM_STATUS);
  put_enumeration(call, "measure", PROXFIT_ENUM_MEASURE);
  put_enumeration(call, "noise", PROXFIT_ENUM_NOISE);
  put_enumeration(call, "noise.set", PROXFIT_ENUM_NOISE_SET);
  put_enumeration(call, "format", PROXFIT_ENUM_FORMAT);
  put_enumeration(call, "precision", PROXFIT_ENUM_PRECISION);
}

// NULL if there is no such argument, which some functions take for a default.
proxfit_options *get_options(Call *call) {
  SEXP given = item(call->arguments, "options", VECSXP);
  if (call->options || Rf_isNull(given)) return call->options;
  CHECKED(proxfit_options_new, &call->options);
  const char *name;
  for (int option = 0; (name = name_of(PROXFIT_ENUM_OPTION, option)); option++) {
    Numbers list = numbers(given, name);
    if (list.count == 0) continue;
    CHECKED(proxfit_options_set_list, call->options, option, list.values, list.count);
  }
  return call->options;
}

proxfit_matrix matrix_from(SEXP x) {
  Numbers values = numbers(x, "values");
  proxfit_matrix matrix = {.layout = PROXFIT_LAYOUT_COLUMN_MAJOR,
                           .rows = whole(x, "rows"),
                           .columns = whole(x, "columns"),
                           .values = values.values,
                           .count = values.count};
  if (strcmp(word(x, "layout"), "dense") == 0) return matrix;

  int by_row = strcmp(word(x, "layout"), "csr") == 0;
  SEXP starts = item(x, "starts", INTSXP), indices = item(x, "indices", INTSXP);
  if ((size_t)Rf_xlength(starts) != (by_row ? matrix.rows : matrix.columns) + 1 ||
      (size_t)Rf_xlength(indices) != values.count) {
    Rf_errorcall(R_NilValue, "the sparse matrix is invalid: its slots' lengths do not agree");
  }
  matrix.layout = by_row ? PROXFIT_LAYOUT_CSR : PROXFIT_LAYOUT_CSC;
  matrix.starts32 = INTEGER_RO(starts);
  matrix.indices32 = INTEGER_RO(indices);
  return matrix;
}

// The strings are UTF-8 already.
static const char *const *texts(SEXP strings) {
  R_xlen_t count = Rf_xlength(strings);
  const char **pointers = (const char **)R_alloc(count, sizeof *pointers);
  for (R_xlen_t at = 0; at < count; at++) pointers[at] = CHAR(STRING_ELT(strings, at));
  return pointers;
}

void r_classify_labels(Call *call) {
  SEXP labels = item(call->arguments, "labels", STRSXP);
  size_t count = Rf_xlength(labels);
  int *classes = INTEGER(put(call, "value", Rf_allocVector(INTSXP, count)));
  CHECKED(proxfit_classify_labels, texts(labels), count, classes, count);
}

void data_from(Call *call, SEXP list, proxfit_data **data) {
  proxfit_matrix x = matrix_from(item(list, "x", VECSXP));
  SEXP labels = item(list, "labels", INTSXP), classes = item(list, "classes", STRSXP);
  SEXP features = item(list, "features", STRSXP);
  Numbers weights = numbers(list, "weights"), offsets = numbers(list, "offsets");
  Numbers starts = numbers(list, "label_starts");
  size_t count = Rf_xlength(labels);
  const int *codes = count ? INTEGER_RO(labels) : NULL;

  if (starts.count) {
    if (starts.count != x.rows + 1) Rf_error("'label_starts' must have one more value than rows");
    CHECKED(proxfit_data_new_multi_label, &x, sizes(starts), codes, count, Rf_xlength(classes),
            data);
  } else {
    CHECKED(proxfit_data_new, &x, codes, count, Rf_xlength(classes), data);
  }
  CHECKED(proxfit_data_set_class_names, *data, texts(classes), Rf_xlength(classes),
          whole(list, "numeric") != 0);
  if (!Rf_isNull(features)) {
    CHECKED(proxfit_data_set_feature_names, *data, texts(features), Rf_xlength(features));
  }
  if (weights.count) CHECKED(proxfit_data_set_weights, *data, weights.values, weights.count);
  if (offsets.count) CHECKED(proxfit_data_set_offsets, *data, offsets.values, offsets.count);
  SEXP observations = item(list, "observations", INTSXP);
  if (!Rf_isNull(observations)) {
    CHECKED(proxfit_data_set_observations, *data, INTEGER_RO(observations),
            Rf_xlength(observations));
  }
}

// Records in a model how its data was coded, if that was a table.
void set_indicators(Call *call, proxfit_model *model) {
  SEXP data = item(call->arguments, "data", VECSXP), given = item(data, "indicators", VECSXP);
  if (Rf_isNull(given)) return;
  SEXP places = item(given, "feature", INTSXP);
  SEXP columns = item(given, "column", STRSXP), levels = item(given, "level", STRSXP);
  R_xlen_t count = Rf_xlength(places);
  if (Rf_xlength(columns) != count || Rf_xlength(levels) != count) {
    Rf_error("each indicator needs a feature, a column and a level");
  }
  size_t *features = (size_t *)R_alloc(count, sizeof *features);
  for (R_xlen_t at = 0; at < count; at++) features[at] = (size_t)INTEGER_ELT(places, at) - 1;
  const char *label = Rf_isNull(item(data, "label", STRSXP)) ? "" : word(data, "label");
  CHECKED(proxfit_model_set_indicators, model, label, features, texts(columns), texts(levels), count);
}

proxfit_data *get_data(Call *call) {
  if (!call->data) data_from(call, item(call->arguments, "data", VECSXP), &call->data);
  return call->data;
}

proxfit_model *get_model(Call *call) {
  if (call->model) return call->model;
  SEXP bytes = item(call->arguments, "model", RAWSXP);
  size_t count = Rf_xlength(bytes);
  CHECKED(proxfit_model_from_bytes, count ? RAW_RO(bytes) : NULL, count, &call->model);
  return call->model;
}

proxfit_summary summary_of(Call *call, const proxfit_model *model) {
  proxfit_summary summary = {.size = sizeof summary};
  CHECKED(proxfit_model_summary, model, &summary);
  return summary;
}
