"""The two ways in which work stops early."""


class InputError(Exception):
    """A fault in a file, a setting or a request. The message says where it is and what to do about it."""


class Cancelled(Exception):
    """The analyst stopped the job."""
