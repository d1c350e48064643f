"""The one error that users are meant to read."""


class InputError(ValueError):
    """Something in the user's files or settings cannot be used. The message is one line and names the fix."""
