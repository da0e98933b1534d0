// For support_vectors.py: the microseconds that proxfit and liblinear take to classify one row.
//
//     one_row DATA OUR_MODEL THEIR_MODEL

#include <linear.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "proxfit.h"

enum { ROWS = 2000, MOST_ENTRIES = 1 << 20, REPEATS = 20 };

static int32_t starts[ROWS + 1], indices[MOST_ENTRIES];
static double values[MOST_ENTRIES];
// Each row ends with an index of -1.
static struct feature_node nodes[MOST_ENTRIES + ROWS];

static int read_rows(FILE *file) {
  int count = 0, index;
  for (int row = 0; row < ROWS; row++) {
    static char line[1 << 20];
    if (!fgets(line, sizeof line, file) || !strtok(line, " ")) return 0;
    for (char *entry; (entry = strtok(NULL, " \n")); count++) {
      if (count == MOST_ENTRIES || sscanf(entry, "%d:%lf", &index, &values[count]) != 2) return 0;
      indices[count] = index - 1;
      nodes[count + row] = (struct feature_node){index, values[count]};
    }
    nodes[count + row].index = -1;
    starts[row + 1] = count;
  }
  return 1;
}

int main(int count, char **arguments) {
  proxfit_model *ours = NULL;
  FILE *file = count == 4 ? fopen(arguments[1], "r") : NULL;
  if (!file || !read_rows(file) || proxfit_model_load(arguments[2], &ours, NULL)) return 1;
  const struct model *theirs = load_model(arguments[3]);
  if (!theirs) return 1;

  proxfit_matrix x = {.layout = PROXFIT_LAYOUT_CSR, .rows = 1, .columns = INT32_MAX, .values = values,
                      .count = (size_t)starts[ROWS], .indices32 = indices};
  clock_t spent[2] = {0, 0};
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    clock_t start = clock();
    for (int row = 0; row < ROWS; row++) {
      int32_t label;
      x.starts32 = starts + row;
      if (proxfit_predict(ours, 0, &x, NULL, 0, &label, 1, NULL)) return 1;
    }
    clock_t middle = clock();
    for (int row = 0; row < ROWS; row++) predict(theirs, nodes + starts[row] + row);
    spent[0] += middle - start, spent[1] += clock() - middle;
  }
  for (int k = 0; k < 2; k++) printf("%g\n", 1e6 * (double)spent[k] / CLOCKS_PER_SEC / (ROWS * REPEATS));
  return 0;
}
