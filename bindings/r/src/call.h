// What the routines share. Each takes one named list from R and returns another.
//
// An R error or interrupt jumps over C frames, so a routine keeps every handle in its Call, which
// frees them on any way out. No jump may cross Rust: see `report` in fit.c.

#ifndef PROXFIT_R_CALL_H
#define PROXFIT_R_CALL_H

#define R_NO_REMAP
#include <R.h>
#include <R_ext/Rdynload.h>
#include <Rinternals.h>

#include "proxfit.h"

typedef struct Call {
  void (*routine)(struct Call *call);
  SEXP arguments;
  // The last cell of the result so far.
  SEXP last;
  proxfit_options *options;
  proxfit_data *data;
  proxfit_data *validation;
  proxfit_model *model;
  proxfit_model *made;
  proxfit_error *error;
} Call;

// clang-format off
#define ROUTINES(X)                                                                      \
  X(enumerations) X(classify_labels) X(checksum)                                         \
  X(fit) X(assign_folds) X(score_fold) X(combine_folds)                                  \
  X(describe_bytes) X(deviations) X(indicators) X(load_model) X(save_model)              \
  X(export_fit) X(interpolate) X(predict) X(assess) X(row_names) X(read_svmlight)        \
  X(separating_features)                                                                 \
  X(certified_radii) X(weakest_direction) X(certified_accuracy) X(robust_loss)           \
  X(clipped_hinge_loss) X(bound) X(lq_sample_size) X(gaussian_complexity)                \
  X(matrix_kernel) X(loss_value) X(loss_mean) X(lq_kernel) X(lq_update)
// clang-format on

#define DECLARE(name) void r_##name(Call *call);
ROUTINES(DECLARE)

// Calls a function of proxfit.h without its last argument, and makes a failure an R error.
#define CHECKED(function, ...) check(call, function(__VA_ARGS__, &call->error))

// call.c: running a routine, its arguments and its result.
SEXP run(void (*routine)(Call *call), SEXP arguments);
void check(Call *call, int code);

typedef struct Numbers {
  const double *values;
  size_t count;
} Numbers;

// An absent item is NULL, and gives no numbers.
SEXP item(SEXP list, const char *name, SEXPTYPE type);
Numbers numbers(SEXP list, const char *name);
double number(SEXP list, const char *name);
size_t whole(SEXP list, const char *name);
// An array that lasts until the routine returns.
const size_t *sizes(Numbers given);
const char *word(SEXP list, const char *name);

// These add to the result, which protects what it holds. NaN becomes NA.
SEXP put(Call *call, const char *name, SEXP value);
void put_number(Call *call, const char *name, double value);
double *put_numbers(Call *call, const char *name, size_t count);
double or_na(double value);

// inputs.c: handles from the arguments of the same names. They borrow R's arrays.
proxfit_matrix matrix_from(SEXP x);
void data_from(Call *call, SEXP list, proxfit_data **data);
proxfit_data *get_data(Call *call);
void set_indicators(Call *call, proxfit_model *model);
proxfit_options *get_options(Call *call);
proxfit_model *get_model(Call *call);
proxfit_summary summary_of(Call *call, const proxfit_model *model);

// row_names.c: makes the class of those names known to R.
void register_row_names(DllInfo *library);

// model.c: puts all that a model holds in the result.
void describe(Call *call, const proxfit_model *model);

#endif
