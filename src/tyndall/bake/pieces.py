"""What a bake consists of."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

Description = TypeVar("Description", bound=BaseModel, covariant=True)


@dataclass(frozen=True)
class Baked(Generic[Description]):
    description: Description
    """Goes into the bundle's manifest, and names the files."""
    files: dict[str, bytes]
