"""Pictures from the viewer itself, drawn in a headless Chromium."""
