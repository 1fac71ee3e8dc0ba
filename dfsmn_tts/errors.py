"""Faults in what a user gave us. Each message is one line that names the cause."""


class DfsmnError(ValueError):
    """Base of every error that the user can put right."""


class TextError(DfsmnError):
    """The text cannot be spoken."""


class VoiceError(DfsmnError):
    """A voice file is missing, damaged or too new."""


class CorpusError(DfsmnError):
    """A corpus, or one of its files, cannot be used."""


class ConfigError(DfsmnError):
    """A setting is unknown or out of range."""


class TrainingError(DfsmnError):
    """A training stage cannot run or did not succeed."""


class UnsayableError(TextError):
    """The text is all in scripts that the voice's language does not use."""

    def __init__(self, message: str, kinds: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.kinds = kinds


class NothingToSayError(TextError):
    """The text has no words."""


class MissingExtraError(DfsmnError):
    def __init__(self, module: str | None, extra: str) -> None:
        install = f'pip install ".[{extra}]"'
        super().__init__(f"{module} is not installed; in the project's folder, run: {install}")


class Terminated(BaseException):
    """SIGTERM, raised as Ctrl-C is, so that unfinished files are removed."""
