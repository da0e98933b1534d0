// svmlight text as R vectors. R/svmlight.R makes a matrix of them.

#include "call.h"

#include <limits.h>

// Puts an array of whole numbers in the result.
#define PUT_INTEGERS(name, values, count)                               \
  do {                                                                  \
    int *out = INTEGER(put(call, name, Rf_allocVector(INTSXP, count))); \
    for (size_t at = 0; at < (count); at++) out[at] = (int)values[at];  \
  } while (0)

static void put_labels(Call *call, const proxfit_contents *found, size_t rows, size_t classes) {
  size_t count = found->label_starts ? found->label_starts[rows] : rows;
  if (count > INT_MAX) Rf_error("there are more labels than a sparse matrix can hold");
  PUT_INTEGERS("labels", found->labels, count);
  if (found->label_starts) PUT_INTEGERS("label_starts", found->label_starts, rows + 1);
  put_number(call, "numeric_classes", found->numeric);
  SEXP names = put(call, "classes", Rf_allocVector(STRSXP, classes));
  for (size_t at = 0; at < classes; at++) {
    const char *name;
    size_t length;
    CHECKED(proxfit_data_class_name, call->data, at, &name, &length);
    SET_STRING_ELT(names, at, Rf_mkCharLenCE(name, (int)length, CE_UTF8));
  }
}

void r_read_svmlight(Call *call) {
  SEXP bytes = item(call->arguments, "text", RAWSXP);
  size_t count = Rf_xlength(bytes), rows, features, classes;
  const char *text = count ? (const char *)RAW_RO(bytes) : NULL;
  int zero_based = (int)whole(call->arguments, "zero_based");
  if (whole(call->arguments, "multi_label")) {
    CHECKED(proxfit_data_parse_multi_label, text, count, zero_based, &call->data);
  } else {
    CHECKED(proxfit_data_parse, text, count, zero_based, NULL, &call->data);
  }
  proxfit_contents found = {.size = sizeof found};
  CHECKED(proxfit_data_contents, call->data, &found);
  CHECKED(proxfit_data_shape, call->data, &rows, &features, &classes);
  if (found.count > INT_MAX || rows >= INT_MAX || features >= INT_MAX) {
    Rf_error("there are more rows, features or values than a sparse matrix can hold");
  }
  put_number(call, "features", features);
  PUT_INTEGERS("starts", found.starts, rows + 1);
  PUT_INTEGERS("indices", found.indices, found.count);
  double *values = put_numbers(call, "values", found.count);
  for (size_t at = 0; at < found.count; at++) values[at] = found.values[at];
  put_labels(call, &found, rows, classes);
}
