"""Stanford PLY meshes, as text or binary."""
