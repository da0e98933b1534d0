// A model as R data, and model files. R/object.R gives the data its final shape.

#include "call.h"

#include <limits.h>

static void put_bytes(Call *call, const proxfit_model *model) {
  size_t count;
  CHECKED(proxfit_model_to_bytes, model, NULL, 0, &count);
  SEXP bytes = put(call, "model", Rf_allocVector(RAWSXP, count));
  CHECKED(proxfit_model_to_bytes, model, RAW(bytes), count, &count);
}

static void put_texts(Call *call, const char *name, const proxfit_model *model, int list,
                      size_t count) {
  SEXP texts = put(call, name, Rf_allocVector(STRSXP, count));
  for (size_t at = 0; at < count; at++) {
    const char *text;
    size_t length;
    CHECKED(proxfit_model_text, model, list, at, &text, &length);
    SET_STRING_ELT(texts, at, Rf_mkCharLenCE(text, (int)length, CE_UTF8));
  }
}

// Each option that is set, under "option:" and its name.
static void put_options(Call *call, const proxfit_model *model) {
  proxfit_options_free(call->options);
  call->options = NULL;
  CHECKED(proxfit_model_options, model, &call->options);
  const char *name;
  for (int option = 0; !proxfit_name(PROXFIT_ENUM_OPTION, option, &name, NULL); option++) {
    double value;
    Numbers list = {&value, 1};
    if (proxfit_options_get(call->options, option, &value, NULL) != PROXFIT_OK) {
      CHECKED(proxfit_options_get_list, call->options, option, &list.values, &list.count);
    }
    if (list.count == 0 || ISNAN(list.values[0])) continue;
    char title[64];
    snprintf(title, sizeof title, "option:%s", name);
    Memcpy(put_numbers(call, title, list.count), list.values, list.count);
  }
}

// Puts one field of `count` structs in the result.
#define PUT_FIELD(name, structs, field)                                          \
  do {                                                                           \
    double *column = put_numbers(call, name, count);                             \
    for (size_t at = 0; at < count; at++) column[at] = or_na(structs[at].field); \
  } while (0)

static void put_points(Call *call, const proxfit_point *points, size_t count) {
#define COLUMN(field) PUT_FIELD(#field, points, field)
  COLUMN(lambda);
  COLUMN(objective);
  COLUMN(loss);
  COLUMN(gap);
  COLUMN(cv_mean);
  COLUMN(cv_se);
  COLUMN(iterations);
  COLUMN(status);
  COLUMN(converged);
  COLUMN(coordinate_minimum);
  COLUMN(beats_null);
  COLUMN(stationarity);
  COLUMN(min_eigenvalue);
  COLUMN(power_sum);
#undef COLUMN
}

// The non-zero weights at one lambda, by feature and then by column.
typedef struct Entries {
  size_t capacity;
  size_t *features;
  size_t *columns;
  double *weights;
} Entries;

static Entries entries_for(const proxfit_point *points, size_t count) {
  size_t most = 0;
  for (size_t at = 0; at < count; at++) {
    if (points[at].nonzeros > most) most = points[at].nonzeros;
  }
  return (Entries){most, (size_t *)R_alloc(most, sizeof(size_t)),
                   (size_t *)R_alloc(most, sizeof(size_t)),
                   (double *)R_alloc(most, sizeof(double))};
}

static void read_entries(Call *call, const proxfit_model *model, size_t index, Entries *entries) {
  CHECKED(proxfit_model_sparse_weights, model, index, entries->features, entries->columns,
          entries->weights, entries->capacity);
}

// For each column of W, the slots of a features-by-lambdas dgCMatrix: counted, and then filled.
static void put_weights(Call *call, const proxfit_model *model, const proxfit_summary *summary,
                        const proxfit_point *points) {
  size_t columns = summary->columns, lambdas = summary->lambdas;
  Entries entries = entries_for(points, lambdas);
  SEXP counts = put(call, "counts", Rf_allocMatrix(INTSXP, (int)columns, (int)lambdas));
  int *count = INTEGER(counts), *used = INTEGER(put(call, "used", Rf_allocVector(INTSXP, lambdas)));
  Memzero(count, columns * lambdas);
  Memzero(used, lambdas);
  for (size_t index = 0; index < lambdas; index++) {
    read_entries(call, model, index, &entries);
    for (size_t at = 0; at < points[index].nonzeros; at++) {
      count[index * columns + entries.columns[at]]++;
      used[index] += at == 0 || entries.features[at] != entries.features[at - 1];
    }
  }

  SEXP rows = put(call, "rows", Rf_allocVector(VECSXP, columns));
  SEXP values = put(call, "values", Rf_allocVector(VECSXP, columns));
  int **next_row = (int **)R_alloc(columns, sizeof *next_row);
  double **next_value = (double **)R_alloc(columns, sizeof *next_value);
  for (size_t column = 0; column < columns; column++) {
    size_t total = 0;
    for (size_t index = 0; index < lambdas; index++) total += count[index * columns + column];
    if (total > INT_MAX) Rf_error("the path has more weights than a sparse matrix can hold");
    next_row[column] = INTEGER(SET_VECTOR_ELT(rows, column, Rf_allocVector(INTSXP, total)));
    next_value[column] = REAL(SET_VECTOR_ELT(values, column, Rf_allocVector(REALSXP, total)));
  }
  for (size_t index = 0; index < lambdas; index++) {
    read_entries(call, model, index, &entries);
    for (size_t at = 0; at < points[index].nonzeros; at++) {
      *next_row[entries.columns[at]]++ = (int)entries.features[at];
      *next_value[entries.columns[at]]++ = entries.weights[at];
    }
  }
}

static void put_path(Call *call, const proxfit_model *model, const proxfit_summary *summary) {
  size_t columns = summary->columns, lambdas = summary->lambdas;
  proxfit_point *points = (proxfit_point *)R_alloc(lambdas, sizeof *points);
  double *intercepts = put_numbers(call, "intercepts", columns * lambdas);
  SEXP traces = put(call, "traces", Rf_allocVector(VECSXP, lambdas));
  for (size_t index = 0; index < lambdas; index++) {
    points[index].size = sizeof *points;
    CHECKED(proxfit_model_point, model, index, &points[index]);
    CHECKED(proxfit_model_intercepts, model, index, intercepts + index * columns, columns);
    size_t length = points[index].trace_length;
    SEXP trace = SET_VECTOR_ELT(traces, index, Rf_allocVector(REALSXP, length));
    if (length) CHECKED(proxfit_model_trace, model, index, REAL(trace), length);
  }
  put_points(call, points, lambdas);
  put_weights(call, model, summary, points);
}

// Each field of the settings that were compared, under "setting_" and its name.
static void put_settings(Call *call, const proxfit_model *model, size_t count) {
  proxfit_setting *settings = (proxfit_setting *)R_alloc(count, sizeof *settings);
  for (size_t at = 0; at < count; at++) {
    settings[at].size = sizeof *settings;
    CHECKED(proxfit_model_setting, model, at, &settings[at]);
  }
#define COLUMN(field) PUT_FIELD("setting_" #field, settings, field)
  COLUMN(penalty);
  COLUMN(q);
  COLUMN(alpha);
  COLUMN(group_ratio);
  COLUMN(lambda);
  COLUMN(cv_mean);
  COLUMN(cv_se);
  COLUMN(nonzeros);
  COLUMN(has_warnings);
  COLUMN(chosen);
#undef COLUMN
}

// Each field of the strengths of refit that were compared, under "refit_" and its name.
static void put_refits(Call *call, const proxfit_model *model, size_t count) {
  proxfit_refit *refits = (proxfit_refit *)R_alloc(count, sizeof *refits);
  for (size_t at = 0; at < count; at++) {
    refits[at].size = sizeof *refits;
    CHECKED(proxfit_model_refit, model, at, &refits[at]);
  }
#define COLUMN(field) PUT_FIELD("refit_" #field, refits, field)
  COLUMN(strength);
  COLUMN(lambda);
  COLUMN(cv_mean);
  COLUMN(cv_se);
  COLUMN(nonzeros);
#undef COLUMN
}

static void put_selection(Call *call, const proxfit_model *model, const proxfit_summary *summary) {
  put_number(call, "folds", summary->folds);
  put_number(call, "measure", summary->measure);
  put_number(call, "best_mean", summary->best_mean);
  put_number(call, "choice", summary->choice);
  put_number(call, "one_se", summary->one_se);
  put_texts(call, "warnings", model, PROXFIT_TEXT_WARNING, summary->warnings);
  put_settings(call, model, summary->settings);
  put_refits(call, model, summary->refits);
  if (summary->fold_ids == 0) return;
  SEXP ids = put(call, "fold_ids", Rf_allocVector(INTSXP, summary->fold_ids));
  CHECKED(proxfit_model_fold_ids, model, INTEGER(ids), summary->fold_ids);
}

void describe(Call *call, const proxfit_model *model) {
  proxfit_summary summary = summary_of(call, model);
  if (summary.features >= INT_MAX) {
    Rf_errorcall(R_NilValue, "the model has %.0f features; the limit in R is %d",
                 (double)summary.features, INT_MAX - 1);
  }
  put_bytes(call, model);
  put_number(call, "features", summary.features);
  put_number(call, "lambda_max", summary.lambda_max);
  put_number(call, "null_loss", summary.null_loss);
  put_number(call, "ended_at_memory_limit", summary.ended_at_memory_limit);
  put_number(call, "ended_at_budget", summary.ended_at_budget);
  put_number(call, "relax_strength", summary.relax_strength);
  put_number(call, "has_offsets", summary.has_offsets);
  put_number(call, "numeric_classes", summary.numeric_classes);
  put_number(call, "multi_label", summary.multi_label);
  put_texts(call, "classes", model, PROXFIT_TEXT_CLASS, summary.classes);
  if (summary.has_feature_names) {
    put_texts(call, "feature_names", model, PROXFIT_TEXT_FEATURE, summary.features);
  }
  put_options(call, model);
  put_path(call, model, &summary);
  put_selection(call, model, &summary);
}

void r_describe_bytes(Call *call) { describe(call, get_model(call)); }

void r_interpolate(Call *call) {
  Numbers lambdas = numbers(call->arguments, "lambda");
  CHECKED(proxfit_model_interpolate, get_model(call), lambdas.values, lambdas.count, &call->made);
  describe(call, call->made);
}

void r_deviations(Call *call) {
  Numbers given = numbers(call->arguments, "features");
  double *deviations = put_numbers(call, "value", given.count);
  CHECKED(proxfit_model_deviations, get_model(call), sizes(given), given.count, deviations);
}

void r_indicators(Call *call) {
  const proxfit_model *model = get_model(call);
  proxfit_summary summary = {.size = sizeof summary};
  CHECKED(proxfit_model_summary, model, &summary);
  put_texts(call, "feature", model, PROXFIT_TEXT_INDICATOR_FEATURE, summary.indicators);
  put_texts(call, "column", model, PROXFIT_TEXT_INDICATOR_COLUMN, summary.indicators);
  put_texts(call, "level", model, PROXFIT_TEXT_INDICATOR_LEVEL, summary.indicators);
}

void r_load_model(Call *call) {
  CHECKED(proxfit_model_load, word(call->arguments, "file"), &call->made);
  describe(call, call->made);
}

void r_save_model(Call *call) {
  if (numbers(call->arguments, "choice").count) {
    CHECKED(proxfit_model_set_choice, get_model(call), (int)whole(call->arguments, "choice"));
  }
  CHECKED(proxfit_model_save, get_model(call), word(call->arguments, "file"));
}

void r_export_fit(Call *call) {
  SEXP given = call->arguments;
  int has_prefix = !Rf_isNull(item(given, "prefix", STRSXP));
  proxfit_export how = {.size = sizeof how,
                        .format = (int)whole(given, "format"),
                        .precision = (int)whole(given, "precision"),
                        .prefix = has_prefix ? word(given, "prefix") : NULL};
  CHECKED(proxfit_model_export_file, get_model(call), whole(given, "index"), &how,
          word(given, "file"));
}
