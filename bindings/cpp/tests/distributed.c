// Three ranks as threads, of which the last has no examples.
#define _POSIX_C_SOURCE 200809L
#include "fixtures.h"

#include <pthread.h>

enum { ROWS = 40, FEATURES = 5, CLASSES = 3, RANKS = 3, LONGEST_BLOCK = 131072 };

static double values[ROWS * FEATURES], blocks[RANKS][LONGEST_BLOCK];
static int32_t labels[ROWS];
static pthread_barrier_t barrier;
static proxfit_model *alone, *validated;

static int all_reduce(double *block, size_t count, int maximum, void *rank) {
  CHECK(count <= LONGEST_BLOCK);
  memcpy(blocks[*(const size_t *)rank], block, count * sizeof *block);
  pthread_barrier_wait(&barrier);
  for (size_t at = 0; at < count; at++) {
    block[at] = blocks[0][at];
    for (int other = 1; other < RANKS; other++) {
      const double value = blocks[other][at];
      block[at] = !maximum ? block[at] + value : value > block[at] ? value : block[at];
    }
  }
  pthread_barrier_wait(&barrier);
  return 0;
}

static void is_within_gaps(const proxfit_model *shared, const proxfit_model *whole) {
  CHECK(summary_of(shared).lambdas == summary_of(whole).lambdas);
  for (size_t index = 0; index < summary_of(whole).lambdas; index++) {
    const proxfit_point own = point_of(shared, index), other = point_of(whole, index);
    CHECK(own.status == PROXFIT_STATUS_CONVERGED);
    NEAR(own.objective, other.objective, own.gap + other.gap);
  }
}

static void *one_rank(void *number) {
  const size_t rank = *(const size_t *)number, half = ROWS / 2;
  const proxfit_ranks ranks = {sizeof ranks, rank, RANKS, all_reduce, number};
  proxfit_data *data = NULL;
  if (rank < 2) data = labelled(dense(half, FEATURES, values + rank * half * FEATURES), labels + rank * half, CLASSES);
  proxfit_options *options = choose(PROXFIT_PENALTY_EXCLUSIVE, 0);
  proxfit_model *model = NULL;

  REFUSED("on rank 1: options is NULL", proxfit_fit_distributed, &ranks, data, rank == 1 ? NULL : options, &model);
  if (rank == 2) OK(proxfit_ranks_abandon, &ranks, "no such file");
  else REFUSED("on rank 2: no such file", proxfit_fit_distributed, &ranks, data, options, &model);
  CHECK(model == NULL);

  OK(proxfit_fit_distributed, &ranks, data, options, &model);
  is_within_gaps(model, alone);
  proxfit_model_free(model);

  const proxfit_selection selection = {.size = sizeof selection, .validation = data};
  OK(proxfit_cross_validate_distributed, &ranks, data, options, &selection, &model);
  is_within_gaps(model, validated);
  release(data, options, model);
  return NULL;
}

int main(void) {
  proxfit_data *data = noisy(ROWS, FEATURES, CLASSES, values, labels);
  proxfit_options *options = choose(PROXFIT_PENALTY_EXCLUSIVE, 0);
  const proxfit_selection selection = {.size = sizeof selection, .validation = data};
  alone = fitted(data, options);
  OK(proxfit_cross_validate, data, options, &selection, &validated);

  size_t numbers[RANKS] = {0, 1, 2};
  pthread_t threads[RANKS];
  CHECK(pthread_barrier_init(&barrier, NULL, RANKS) == 0);
  for (int rank = 0; rank < RANKS; rank++) CHECK(pthread_create(&threads[rank], NULL, one_rank, &numbers[rank]) == 0);
  for (int rank = 0; rank < RANKS; rank++) CHECK(pthread_join(threads[rank], NULL) == 0);
  proxfit_model_free(validated);
  release(data, options, alone);
  return 0;
}
