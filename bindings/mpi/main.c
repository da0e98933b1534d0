// The program proxfit-mpi. It starts MPI, and lends its all-reduce to the Rust half in src/lib.rs.
#include <mpi.h>
#include <signal.h>

int proxfit_mpi_main(int count, char **words, int rank, int ranks, int (*reduce)(double *, int, int));

static int reduce(double *block, int count, int is_max) {
  const MPI_Op operation = is_max ? MPI_MAX : MPI_SUM;
  return MPI_Allreduce(MPI_IN_PLACE, block, count, MPI_DOUBLE, operation, MPI_COMM_WORLD) != MPI_SUCCESS;
}

int main(int count, char **words) {
  int support, rank, ranks;
  // A rank may have threads, but only this one calls MPI. An error within MPI ends the whole job.
  MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &support);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  signal(SIGPIPE, SIG_IGN);
  const int status = proxfit_mpi_main(count, words, rank, ranks, reduce);
  // The launcher may kill the job at the first exit that is not 0, so every message is written by then.
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return status;
}
