// Eigen's matrices are viewed in place, whatever their storage.
#include "check.h"

#include <Eigen/SparseCore>
#include <proxfit.hpp>

using proxfit::Matrix;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Sparse = Eigen::SparseMatrix<double>;

template <class X>
constexpr bool makes_data = std::is_constructible_v<proxfit::Data, X, Eigen::VectorXi &, size_t>;
static_assert(makes_data<RowMajor &> && makes_data<Sparse &> && makes_data<Eigen::Map<RowMajor>>);
static_assert(!makes_data<RowMajor> && !makes_data<Sparse>, "a temporary would dangle");

template <class Body> static bool is_refused(Body body) {
  try {
    body();
  } catch (const proxfit::Error &error) {
    return error.code() == PROXFIT_ERROR_INPUT;
  }
  return false;
}

int main() {
  Eigen::MatrixXd padded = Eigen::MatrixXd::Random(14, 6);
  RowMajor padded_rows = padded;
  const Eigen::MatrixXd x = padded.block(1, 1, 12, 4);
  const RowMajor by_row = x;
  Sparse csc = x.sparseView();
  const Eigen::SparseMatrix<double, Eigen::RowMajor, long> csr = x.sparseView();
  Eigen::VectorXi y(12);
  for (int i = 0; i < 12; i++) y(i) = i % 3;

  const proxfit::Model model = proxfit::fit({x, y, 3}, {{PROXFIT_OPTION_LAMBDA, 0.01}});
  const proxfit::Fit fit = model.best();
  const std::vector<double> w = fit.weights(), b = fit.intercepts();
  const auto scores_match = [&](const Matrix &view, const double *storage, int first_row) {
    CHECK(view.get()->values == storage);
    const std::vector<double> scores = fit.scores(view);
    for (int at = 0; at < static_cast<int>(scores.size()); at++) {
      double expected = b[at % 3];
      for (int j = 0; j < 4; j++) expected += x(first_row + at / 3, j) * w[j * 3 + at % 3];
      NEAR(scores[at], expected, 1e-12);
    }
  };
  CHECK(fit.point().nonzeros >= 3);
  scores_match(x, x.data(), 0);
  scores_match(by_row, by_row.data(), 0);
  scores_match(padded.block(1, 1, 12, 4), &padded(1, 1), 0);
  scores_match(padded_rows.block(1, 1, 12, 4), &padded_rows(1, 1), 0);
  scores_match(x.row(5), &x(5, 0), 5);
  scores_match(by_row.row(5), &by_row(5, 0), 5);
  scores_match(csc, csc.valuePtr(), 0);
  scores_match(csr, csr.valuePtr(), 0);

  csc.uncompress();
  CHECK(is_refused([&] { fit.scores(csc); }));
  CHECK(is_refused([&] { proxfit::prox({}, padded, 6, 1); }));
  CHECK(is_refused([&] { proxfit::norm({}, x.row(0), 1); }));
  NEAR(proxfit::norm({{PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_RIDGE}}, by_row, 4), x.norm(), 1e-12);
}
