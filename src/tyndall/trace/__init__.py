"""The integrators, and the parts of paths that they share."""
