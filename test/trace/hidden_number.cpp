// For `footprint_test.cpp`, which must not see this body.
const double& hidden_number() {
  static double number = 2;
  return number;
}
