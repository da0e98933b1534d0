// Running a routine: its arguments, its result, its errors, and the freeing of its handles.

#include "call.h"

#include <string.h>

static SEXP run_routine(void *pointer) {
  Call *call = pointer;
  SEXP head = call->last = PROTECT(Rf_cons(R_NilValue, R_NilValue));
  call->routine(call);
  SEXP result = Rf_PairToVectorList(CDR(head));
  UNPROTECT(1);
  return result;
}

static void free_handles(void *pointer) {
  Call *call = pointer;
  proxfit_options_free(call->options);
  proxfit_data_free(call->data);
  proxfit_data_free(call->validation);
  proxfit_model_free(call->model);
  proxfit_model_free(call->made);
  proxfit_error_free(call->error);
}

SEXP run(void (*routine)(Call *call), SEXP arguments) {
  Call call = {.routine = routine, .arguments = arguments};
  return R_ExecWithCleanup(run_routine, &call, free_handles, &call);
}

void check(Call *call, int code) {
  if (code == PROXFIT_OK) return;
  int names_options = code == PROXFIT_ERROR_OPTION || code == PROXFIT_ERROR_UNSUPPORTED;
  SEXP message = PROTECT(Rf_ScalarString(Rf_mkCharCE(proxfit_error_message(call->error), CE_UTF8)));
  const char *reporter = names_options                 ? "fail_in_r_terms"
                         : code == PROXFIT_ERROR_INPUT ? "fail_on_data"
                                                       : "fail";
  SEXP failure = PROTECT(Rf_lang2(Rf_install(reporter), message));
  SEXP package = PROTECT(Rf_mkString("proxfit"));
  Rf_eval(failure, R_FindNamespace(package));
  UNPROTECT(3);
}

SEXP item(SEXP list, const char *name, SEXPTYPE type) {
  if (TYPEOF(list) != VECSXP) Rf_error("expected a list with the item '%s'", name);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t at = 0; at < Rf_xlength(names); at++) {
    if (strcmp(CHAR(STRING_ELT(names, at)), name) != 0) continue;
    SEXP value = VECTOR_ELT(list, at);
    if (!Rf_isNull(value) && (SEXPTYPE)TYPEOF(value) != type) {
      Rf_error("'%s' must be of type %s", name, Rf_type2char(type));
    }
    return value;
  }
  return R_NilValue;
}

Numbers numbers(SEXP list, const char *name) {
  SEXP value = item(list, name, REALSXP);
  size_t count = Rf_xlength(value);
  return (Numbers){count ? REAL_RO(value) : NULL, count};
}

double number(SEXP list, const char *name) {
  Numbers found = numbers(list, name);
  if (found.count != 1) Rf_error("'%s' must be one number", name);
  return found.values[0];
}

size_t whole(SEXP list, const char *name) {
  double value = number(list, name);
  if (!(value >= 0 && value <= (double)R_XLEN_T_MAX)) Rf_error("'%s' is out of range", name);
  return (size_t)value;
}

const size_t *sizes(Numbers given) {
  size_t *found = (size_t *)R_alloc(given.count, sizeof *found);
  for (size_t at = 0; at < given.count; at++) found[at] = (size_t)given.values[at];
  return found;
}

const char *word(SEXP list, const char *name) {
  SEXP value = item(list, name, STRSXP);
  if (Rf_xlength(value) != 1) Rf_error("'%s' must be one string", name);
  return CHAR(STRING_ELT(value, 0));
}

SEXP put(Call *call, const char *name, SEXP value) {
  call->last = SETCDR(call->last, Rf_cons(value, R_NilValue));
  SET_TAG(call->last, Rf_install(name));
  return value;
}

double or_na(double value) { return ISNAN(value) ? NA_REAL : value; }

void put_number(Call *call, const char *name, double value) {
  put(call, name, Rf_ScalarReal(or_na(value)));
}

double *put_numbers(Call *call, const char *name, size_t count) {
  return REAL(put(call, name, Rf_allocVector(REALSXP, count)));
}
