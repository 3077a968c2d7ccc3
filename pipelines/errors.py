"""Failures that the user can mend. Each is shown as one line, without a traceback."""

import click


class Failure(click.ClickException):
    """The job could not be done."""

    exit_code = 1


class Misuse(Failure):
    """The command line or a setting is wrong."""

    exit_code = 2


def explain(error: OSError) -> str:
    """The system's complaint, with the file's name if it has one."""
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}" if error.filename else cause
