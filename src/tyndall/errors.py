"""What Tyndall raises and warns of."""


class InputError(ValueError):
    """A scene, file or option cannot be used. The message names the cause and the remedy."""


class InputWarning(UserWarning):
    """Part of the input was ignored or filled in, and the work went on."""
