"""Bringing a model file of an older format up to the current one."""

from msgspec.structs import replace

from gainwood.tree.file_format import VERSION, ModelFile


def migrate(saved: ModelFile) -> ModelFile:
    """The same model in the current format."""
    return _from_format_1(saved) if saved.version == 1 else saved


def _from_format_1(saved: ModelFile) -> ModelFile:
    """Format 2 only adds fields, and parsing has given them their defaults.

    Set here each one whose default does not describe a model of format 1.
    """
    settings = saved.settings
    if (settings.algorithm, settings.task) == ("auto", "classification"):
        settings = replace(settings, objective="accuracy")
    return replace(saved, version=VERSION, settings=settings)
