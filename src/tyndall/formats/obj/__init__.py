"""Wavefront OBJ meshes and their MTL materials."""
