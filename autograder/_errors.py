"""The one exception that users see as a plain message."""


class UserError(Exception):
    """Bad input. The message names the cause and, where it can, the fix."""
