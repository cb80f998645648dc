import numpy as np
import pytest

import tyndall
from tyndall import examples
from tyndall.contents import gather
from tyndall.errors import InputError
from tyndall.staging import complete, load


@pytest.mark.filterwarnings("error::tyndall.errors.InputWarning")
@pytest.mark.parametrize("name", examples.EXAMPLES)
def test_an_example_is_whole_and_renders_the_same_from_its_scene_file(name, tmp_path):
    scene = load(name)
    assert complete(scene) is scene and gather(scene).ignored == ()
    scene.save(tmp_path / "saved.toml", comments=True)
    built, saved = (
        np.asarray(tyndall.render(each, size=(32, 18), spp=2)) for each in (scene, load(tmp_path / "saved.toml"))
    )
    assert np.isfinite(built).all() and built.std() > 0.1 * built.mean() > 0
    np.testing.assert_array_equal(built, saved)


def test_a_misspelt_example_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean `forest`"):
        examples.build("forrest")
