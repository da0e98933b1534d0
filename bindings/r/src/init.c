// Registers the routines with R.

#include "call.h"

#include <R_ext/Visibility.h>

#define DEFINE(name) \
  static SEXP enter_##name(SEXP arguments) { return run(r_##name, arguments); }
ROUTINES(DEFINE)

#define ENTRY(name) {#name, (DL_FUNC)(void (*)(void))enter_##name, 1},
static const R_CallMethodDef entries[] = {ROUTINES(ENTRY){NULL, NULL, 0}};

attribute_visible void R_init_proxfit(DllInfo *library) {
  R_registerRoutines(library, NULL, entries, NULL, NULL);
  register_row_names(library);
  R_useDynamicSymbols(library, FALSE);
  R_forceSymbols(library, TRUE);
}
