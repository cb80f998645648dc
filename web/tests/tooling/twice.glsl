// Doubles a value.
float twice(float value) { return value - -value; }
