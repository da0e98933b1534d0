// Fits and cross-validations, and how they are interrupted.

#include "call.h"

#include <setjmp.h>

// The state of the progress callback, which runs on R's thread with Rust's frames below it.
typedef struct Watch {
  SEXP function;
  // Holds a jump that R began, until Rust has returned.
  SEXP continuation;
  jmp_buf landing;
  int jumped;
  int stop;
  size_t done;
  size_t total;
  double lambda;
} Watch;

static SEXP ask_r(void *pointer) {
  Watch *watch = pointer;
  R_CheckUserInterrupt();
  if (Rf_isNull(watch->function)) return R_NilValue;
  SEXP question = PROTECT(Rf_lang4(watch->function, R_NilValue, R_NilValue, R_NilValue));
  SETCADR(question, Rf_ScalarReal(watch->done));
  SETCADDR(question, Rf_ScalarReal(watch->total));
  SETCADDDR(question, Rf_ScalarReal(watch->lambda));
  SEXP answer = Rf_eval(question, R_BaseEnv);
  watch->stop = Rf_isLogical(answer) && Rf_xlength(answer) == 1 && LOGICAL_ELT(answer, 0) == FALSE;
  UNPROTECT(1);
  return R_NilValue;
}

static void catch_jump(void *pointer, Rboolean jumping) {
  if (jumping) longjmp(((Watch *)pointer)->landing, 1);
}

// An interrupt or an error in R would skip Rust's destructors, so it becomes a request to stop.
static int report(const proxfit_progress *progress, void *pointer) {
  Watch *watch = pointer;
  if (watch->jumped) return 1;
  proxfit_progress_get(progress, &watch->done, &watch->total, &watch->lambda, NULL);
  if (setjmp(watch->landing)) {
    watch->jumped = 1;
    return 1;
  }
  R_UnwindProtect(ask_r, watch, catch_jump, watch, watch->continuation);
  return watch->stop;
}

static void start_watch(Call *call, Watch *watch) {
  watch->function = item(call->arguments, "progress", CLOSXP);
  watch->continuation = PROTECT(R_MakeUnwindCont());
  CHECKED(proxfit_options_set_callback, get_options(call), report, watch);
}

static void end_watch(Call *call, Watch *watch, int code) {
  if (watch->jumped) R_ContinueUnwind(watch->continuation);
  UNPROTECT(1);
  check(call, code);
}

static proxfit_selection get_selection(Call *call) {
  SEXP given = item(call->arguments, "selection", VECSXP);
  SEXP fold_ids = item(given, "fold_ids", INTSXP), validation = item(given, "validation", VECSXP);
  size_t width = numbers(given, "width").count ? whole(given, "width") : 1;
  SEXP excluded = item(given, "excluded", INTSXP);
  Numbers starts = numbers(given, "excluded_starts");
  if (starts.count && starts.values[starts.count - 1] != Rf_xlength(excluded)) {
    Rf_error("'excluded_starts' must end with the length of 'excluded'");
  }
  if (!Rf_isNull(validation)) data_from(call, validation, &call->validation);
  return (proxfit_selection){.size = sizeof(proxfit_selection),
                             .measure = (int)whole(given, "measure"),
                             .folds = whole(given, "folds"),
                             .seed = whole(given, "seed"),
                             .fold_ids = Rf_isNull(fold_ids) ? NULL : INTEGER_RO(fold_ids),
                             .count = Rf_xlength(fold_ids),
                             .validation = call->validation,
                             .width = width,
                             .excluded = Rf_xlength(excluded) ? INTEGER_RO(excluded) : NULL,
                             .excluded_starts = sizes(starts),
                             .excluded_lists = starts.count ? starts.count - 1 : 0,
                             .keep_scores = numbers(given, "keep").count && whole(given, "keep")};
}

// As in glmnet, a cross-validation's default is lambda.1se. One that was stopped has none.
static void describe_made(Call *call) {
  if (summary_of(call, call->made).folds > 0) {
    CHECKED(proxfit_model_set_choice, call->made, PROXFIT_CHOICE_ONE_SE);
  }
  set_indicators(call, call->made);
  describe(call, call->made);
  r_checksum(call);
}

// Examples by columns by lambdas.
static void put_held_out_scores(Call *call) {
  proxfit_summary summary = summary_of(call, call->made);
  size_t rows = summary.fold_ids, columns = summary.columns;
  double *out = put_numbers(call, "held_out_scores", rows * columns * summary.lambdas);
  double *by_row = (double *)R_alloc(rows * columns, sizeof *by_row);
  for (size_t index = 0; index < summary.lambdas && rows > 0; index++) {
    CHECKED(proxfit_model_held_out_scores, call->made, index, by_row, rows * columns);
    for (size_t column = 0; column < columns; column++) {
      for (size_t row = 0; row < rows; row++) *out++ = by_row[row * columns + column];
    }
  }
}

// The options keep a copy of the model, so its handle is freed at once.
static void set_warm_start(Call *call) {
  SEXP bytes = item(call->arguments, "start", RAWSXP);
  if (Rf_isNull(bytes)) return;
  CHECKED(proxfit_model_from_bytes, RAW_RO(bytes), Rf_xlength(bytes), &call->model);
  CHECKED(proxfit_options_set_warm_start, get_options(call), call->model);
  proxfit_model_free(call->model);
  call->model = NULL;
}

// Cross-validates if there is a selection.
void r_fit(Call *call) {
  int selects = !Rf_isNull(item(call->arguments, "selection", VECSXP));
  proxfit_selection selection = selects ? get_selection(call) : (proxfit_selection){0};
  proxfit_data *data = get_data(call);
  set_warm_start(call);
  Watch watch = {0};
  start_watch(call, &watch);
  int code =
      selects ? proxfit_cross_validate(data, call->options, &selection, &call->made, &call->error)
              : proxfit_fit(data, call->options, &call->made, &call->error);
  end_watch(call, &watch, code);
  describe_made(call);
  if (selection.keep_scores) put_held_out_scores(call);
}

void r_assign_folds(Call *call) {
  proxfit_selection selection = get_selection(call);
  size_t examples, features, classes, folds;
  CHECKED(proxfit_data_shape, get_data(call), &examples, &features, &classes);
  int *ids = INTEGER(put(call, "ids", Rf_allocVector(INTSXP, examples)));
  CHECKED(proxfit_folds_assign, call->data, get_options(call), &selection, ids, examples, &folds);
  put_number(call, "folds", folds);
  CHECKED(proxfit_folds_width, call->data, call->options, &selection, &selection.width);
  put_number(call, "width", selection.width);
}

void r_score_fold(Call *call) {
  proxfit_selection selection = get_selection(call);
  proxfit_data *data = get_data(call);
  Numbers lambdas = numbers(call->arguments, "lambda");
  size_t fold = whole(call->arguments, "fold"), scored;
  double *scores = put_numbers(call, "scores", lambdas.count * selection.width);
  int *converged = INTEGER(put(call, "converged", Rf_allocVector(INTSXP, lambdas.count)));
  Watch watch = {0};
  start_watch(call, &watch);
  int code = proxfit_folds_score(data, call->options, &selection, fold, lambdas.values,
                                 lambdas.count, scores, converged, &scored, &call->error);
  end_watch(call, &watch, code);
}

void r_combine_folds(Call *call) {
  proxfit_selection selection = get_selection(call);
  Numbers scores = numbers(call->arguments, "scores");
  SEXP converged = item(call->arguments, "converged", INTSXP);
  size_t count = Rf_xlength(converged);
  if (count * selection.width != scores.count) Rf_error("the folds' results are incomplete");
  // With refits, all the data is fitted again, and must start as it did.
  set_warm_start(call);
  CHECKED(proxfit_folds_combine, get_data(call), get_options(call), &selection, get_model(call),
          scores.values, INTEGER_RO(converged), count, &call->made);
  describe_made(call);
}

void r_separating_features(Call *call) {
  size_t count, first;
  CHECKED(proxfit_separating_features, get_data(call), get_options(call), &count, &first);
  put_number(call, "count", count);
  put_number(call, "first", first);
}
