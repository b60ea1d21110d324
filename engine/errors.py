"""The three ways in which something goes wrong. Every message names the cause and the remedy."""


class UserError(Exception):
    """A flow, a file or a setting is wrong, and nothing was done."""


class CellError(Exception):
    """One cell cannot be made. The error is stored in that cell, and the run goes on."""


class Halt(Exception):
    """The run cannot go on for now. It keeps its rows and can be resumed."""
