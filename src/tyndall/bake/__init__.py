"""World-space light that the path tracer works out ahead of time, for the browser to look up."""
