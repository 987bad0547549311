"""What Farfield raises. A command that the world refuses when it runs is a ``rejected`` fact instead."""


class FarfieldError(Exception):
    """The base of them all."""


class InputError(FarfieldError, ValueError):
    """A scenario, a command, a setting or an argument is malformed."""


class LateCommandError(InputError):
    """A command is for a tick that the world has been advanced to already."""


class UnknownIdError(FarfieldError, LookupError):
    """The world has no such record."""


class DamagedSaveError(FarfieldError):
    """The bytes are not a save, or were cut short or altered."""


class UnsupportedSaveError(FarfieldError):
    """The save needs another version of Farfield, or other mechanics."""


class DivergenceError(FarfieldError):
    """A replay did not give what was recorded."""


class ScenarioWarning(UserWarning):
    """A scenario runs, but probably has a mistake."""


class UnknownSlotError(FarfieldError, LookupError):
    """The store has no such slot."""


class DamageWarning(UserWarning):
    """A slot was opened, but damage had to be passed over. The message says whether play was lost."""
