// The types of matrices.py.
#include <eigen3/Eigen/Core>

using ByColumns = Eigen::Matrix<double, 3, 3>;
using ByRows = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;
using AnySize = Eigen::MatrixXd;
using AnySizeByRows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Column = Eigen::Vector3d;
using AnyColumn = Eigen::VectorXd;
