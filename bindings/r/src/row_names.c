// The row names of coefficients that have none: "(Intercept)", "V1", "V2" and so on. They are made when
// they are read, so a few weights among millions of columns cost no more than those weights.

#include "call.h"

#include <R_ext/Altrep.h>
#include <stdio.h>

static R_altrep_class_t row_names;

// The first datum is the length, and the second is NULL or else all the names.
static R_xlen_t length_of(SEXP names) { return (R_xlen_t)REAL(R_altrep_data1(names))[0]; }

static SEXP name_at(R_xlen_t at) {
  char text[32] = "(Intercept)";
  if (at > 0) snprintf(text, sizeof text, "V%.0f", (double)at);
  return Rf_mkChar(text);
}

static SEXP written_out(SEXP names) {
  if (Rf_isNull(R_altrep_data2(names))) {
    SEXP all = PROTECT(Rf_allocVector(STRSXP, length_of(names)));
    for (R_xlen_t at = 0; at < XLENGTH(all); at++) SET_STRING_ELT(all, at, name_at(at));
    R_set_altrep_data2(names, all);
    UNPROTECT(1);
  }
  return R_altrep_data2(names);
}

// R takes it that a vector protects its elements, so to read one alone is to write them all out.
static SEXP element(SEXP names, R_xlen_t at) { return STRING_ELT(written_out(names), at); }

static void set_element(SEXP names, R_xlen_t at, SEXP name) {
  PROTECT(name);
  SET_STRING_ELT(written_out(names), at, name);
  UNPROTECT(1);
}

static void *storage(SEXP names, Rboolean writable) {
  (void)writable;
  return (void *)STRING_PTR_RO(written_out(names));
}

static SEXP duplicate_names(SEXP names, Rboolean deep) {
  (void)deep;
  if (!Rf_isNull(R_altrep_data2(names))) return NULL;
  return R_new_altrep(row_names, R_altrep_data1(names), R_NilValue);
}

// NULL leaves unusual places to R.
static SEXP subset(SEXP names, SEXP places, SEXP call) {
  (void)call;
  if (!Rf_isNull(R_altrep_data2(names)) || TYPEOF(places) != INTSXP) return NULL;
  SEXP chosen = PROTECT(Rf_allocVector(STRSXP, XLENGTH(places)));
  for (R_xlen_t at = 0; at < XLENGTH(places); at++) {
    int place = INTEGER_ELT(places, at);
    SET_STRING_ELT(chosen, at, place < 1 || place > length_of(names) ? NA_STRING : name_at(place - 1));
  }
  UNPROTECT(1);
  return chosen;
}

void register_row_names(DllInfo *library) {
  row_names = R_make_altstring_class("row_names", "proxfit", library);
  R_set_altrep_Length_method(row_names, length_of);
  R_set_altrep_Duplicate_method(row_names, duplicate_names);
  R_set_altvec_Dataptr_method(row_names, storage);
  R_set_altvec_Extract_subset_method(row_names, subset);
  R_set_altstring_Elt_method(row_names, element);
  R_set_altstring_Set_elt_method(row_names, set_element);
}

void r_row_names(Call *call) {
  SEXP length = PROTECT(Rf_ScalarReal(number(call->arguments, "features") + 1));
  put(call, "value", R_new_altrep(row_names, length, R_NilValue));
  UNPROTECT(1);
}
