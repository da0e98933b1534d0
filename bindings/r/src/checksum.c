// A checksum of labelled examples, by which exact = TRUE knows the training data again. It is 32
// bits for all the examples together, and depends neither on their order nor on their storage.

#include "call.h"

#include <stdint.h>
#include <string.h>

static uint64_t scrambled(uint64_t bits) {
  const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  for (int round = 0; round < 3; round++) bits = (bits ^ (bits >> 29)) * golden_ratio + 1;
  return bits ^ (bits >> 32);
}

// A number to 24 binary digits, so that a trip through a text file leaves it alone. Zero gives 0.
static uint64_t rounded(double value) {
  enum { DROPPED = 28 };
  uint64_t bits;
  value += 0.0;
  memcpy(&bits, &value, sizeof bits);
  return (bits + ((uint64_t)1 << (DROPPED - 1))) >> DROPPED;
}

static uint64_t key(size_t column) { return scrambled(column) | 1; }

// Adds each entry, times the key of its column, to the sum of its row.
static void add_entries(const proxfit_matrix *x, uint64_t *sums) {
  const double *values = x->values;
  if (x->layout == PROXFIT_LAYOUT_COLUMN_MAJOR) {
    for (size_t column = 0, rows = x->rows; column < x->columns; column++, values += rows) {
      uint64_t factor = key(column);
      for (size_t row = 0; row < rows; row++) sums[row] += factor * rounded(values[row]);
    }
  } else if (x->layout == PROXFIT_LAYOUT_CSC) {
    for (size_t column = 0; column < x->columns; column++) {
      uint64_t factor = key(column);
      for (int at = x->starts32[column]; at < x->starts32[column + 1]; at++) {
        sums[x->indices32[at]] += factor * rounded(values[at]);
      }
    }
  } else {
    for (size_t row = 0; row < x->rows; row++) {
      for (int at = x->starts32[row]; at < x->starts32[row + 1]; at++) {
        sums[row] += key(x->indices32[at]) * rounded(values[at]);
      }
    }
  }
}

// A row's class, or one number for its set of labels.
static uint64_t labels_of(const int *labels, Numbers starts, size_t row) {
  if (starts.count == 0) return labels[row];
  uint64_t sum = 0;
  for (size_t at = starts.values[row]; at < starts.values[row + 1]; at++) sum += key(labels[at]);
  return sum;
}

void r_checksum(Call *call) {
  // The library checks the sparse indices and the lengths, unless it has done so already.
  get_data(call);
  SEXP data = item(call->arguments, "data", VECSXP);
  proxfit_matrix x = matrix_from(item(data, "x", VECSXP));
  const int *labels = INTEGER_RO(item(data, "labels", INTSXP));
  Numbers weights = numbers(data, "weights"), offsets = numbers(data, "offsets");
  Numbers starts = numbers(data, "label_starts");
  uint64_t *sums = (uint64_t *)S_alloc(x.rows, sizeof *sums), total = 0;
  add_entries(&x, sums);

  // Only the ratios of the weights matter.
  double heaviest = 0;
  for (size_t row = 0; row < weights.count; row++) {
    if (weights.values[row] > heaviest) heaviest = weights.values[row];
  }
  for (size_t row = 0; row < x.rows; row++) {
    double weight = weights.count ? weights.values[row] / heaviest : 1;
    if (weight == 0) continue;
    uint64_t sum = scrambled(scrambled(sums[row]) + labels_of(labels, starts, row));
    sum = scrambled(sum + rounded(weight));
    size_t columns = offsets.count / x.rows;
    for (size_t at = 0; at < columns; at++) {
      sum = scrambled(sum + rounded(offsets.values[row * columns + at]));
    }
    total += sum;
  }
  put_number(call, "checksum", (double)(total >> 32));
}
