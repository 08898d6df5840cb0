"""The exceptions, by the codes that the engine gives."""


class Error(Exception):
    """Any failure. `code` is its kind and `reason` what exactly failed; both are stable."""

    code = ""
    reason = ""


class InvalidError(Error, ValueError):
    """An argument or a record cannot be used."""


class NotFoundError(Error, LookupError):
    """The store has no evidence for the question, or lacks what it names."""


class BusyError(Error):
    """Another process writes to the store, or the server's queue is full."""


class StorageError(Error, OSError):
    """A file cannot be read or written, or the store is damaged or too new."""


class UnauthorizedError(Error, PermissionError):
    """The server wants another token."""


class UnreachableError(Error, ConnectionError):
    """The server does not answer, or the store has been closed."""


class RejectedWarning(UserWarning):
    """Some records could not be read. The others are stored."""


_KINDS: dict[str, type[Error]] = {
    "invalid": InvalidError,
    "not_found": NotFoundError,
    **dict.fromkeys(["locked", "busy"], BusyError),
    **dict.fromkeys(["io", "storage", "corrupt", "too_new", "no_store"], StorageError),
    **dict.fromkeys(["unauthorized", "forbidden"], UnauthorizedError),
    **dict.fromkeys(["unreachable", "stopped"], UnreachableError),
}


def error(code: str, reason: str, message: str) -> Error:
    """Make the exception for what the engine reports."""
    made = _KINDS.get(code, Error)(message)
    made.code = code
    made.reason = reason
    return made
