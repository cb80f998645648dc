"""Running `parallel` kernels on an NVIDIA GPU. They arrive as PTX, so only the driver is needed."""
