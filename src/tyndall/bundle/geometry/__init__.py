"""A scene's surfaces as the viewer draws them: batched, simplified and compressed."""
