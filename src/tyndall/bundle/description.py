"""What every part of a manifest has in common."""

from pydantic import BaseModel, ConfigDict

Triple = tuple[float, float, float]


class Description(BaseModel):
    """Frozen JSON for the viewer. Its TypeScript type is generated, by `bundle.typescript`."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, defer_build=True)
