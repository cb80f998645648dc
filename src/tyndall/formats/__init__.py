"""Files to scenes and arrays: one format a module."""
