#pragma once

/// One tick of the filter of `samples/kalman`, in Eigen's matrices of fixed sizes.
void tick_by_eigen(const double* z, double* estimate);
