"""A scene as flat arrays, and the questions that integrators ask of it."""
