class InputError(Exception):
    """The user's file or settings are at fault. The message is shown as it is, so it names the cause."""
