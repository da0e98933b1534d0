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

// Each of these outlives the statement that made its values, and frees nothing that it still needs.
static void temporaries_are_owned(const Eigen::MatrixXf &single, const Eigen::VectorXi &y) {
  const Eigen::MatrixXd x = single.cast<double>();
  const auto bytes = [](const proxfit::Data &data) {
    return proxfit::fit(data, {{PROXFIT_OPTION_LAMBDA, 0.01}}).to_bytes();
  };
  std::vector<Matrix> views;
  views.emplace_back(single.cast<double>().eval());
  views.emplace_back(single.cast<double>());
  views.emplace_back(Eigen::Ref<const Eigen::MatrixXd>(single.cast<double>()));
  views.emplace_back(Sparse(x.sparseView()));
  std::vector<proxfit::Data> sets;
  for (const Matrix &view : views) sets.emplace_back(view, y, 3);
  views.clear();
  // Whatever was freed is likely to be written over here.
  const std::vector<Eigen::MatrixXd> litter(8, Eigen::MatrixXd::Zero(x.rows(), x.cols()));
  for (const proxfit::Data &data : sets) CHECK(bytes(data) == bytes({x, y, 3}));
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
    CHECK(!storage || view.get()->values == storage);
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
  scores_match(csr.row(2), csr.valuePtr(), 2);
  scores_match(csr.topRows(3), csr.valuePtr(), 0);
  scores_match(csr.middleRows(2, 4), csr.valuePtr(), 2);
  scores_match(csc.row(2), nullptr, 2);
  scores_match(csc.middleRows(2, 4), nullptr, 2);
  const Sparse by_column = csc.transpose();
  scores_match(by_column.middleCols(2, 4).transpose(), by_column.valuePtr(), 2);
  const Eigen::SparseVector<double, Eigen::RowMajor> sparse_row = csr.row(7);
  std::vector<Matrix> copies;
  copies.push_back(Matrix(sparse_row));
  scores_match(copies[0], sparse_row.valuePtr(), 7);

  const std::vector<int32_t> classes = fit.predict(x);
  for (int i = 0; i < 12; i++) {
    const Eigen::VectorXd column = x.row(i);
    const Eigen::SparseVector<double> sparse_column = column.sparseView();
    CHECK(fit.predict_row(column) == classes[i] && fit.predict_row(sparse_column) == classes[i]);
    CHECK(fit.predict_row(x.row(i).transpose()) == classes[i]);
    CHECK(fit.predict_row(by_column.col(i)) == classes[i] && fit.predict_row(csr.row(i)) == classes[i]);
  }
  CHECK(fit.predict_row(Eigen::SparseVector<double>(4)) == fit.predict_row(Eigen::Vector4d::Zero()));
  CHECK(is_refused([&] { fit.predict_row(x.col(0)); }) && is_refused([&] { fit.predict_row(x); }));
  temporaries_are_owned(x.cast<float>(), y);

  csc.uncompress();
  CHECK(is_refused([&] { fit.scores(csc); }));
  CHECK(is_refused([&] { proxfit::prox({}, padded, 6, 1); }));
  CHECK(is_refused([&] { proxfit::norm({}, x.row(0), 1); }));
  NEAR(proxfit::norm({{PROXFIT_OPTION_PENALTY, PROXFIT_PENALTY_RIDGE}}, by_row, 4), x.norm(), 1e-12);
}
