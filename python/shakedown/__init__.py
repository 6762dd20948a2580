"""Tests of ESP32 firmware under pytest. These are the types of the plugin's fixtures and errors."""

from ._errors import BadInput, Error, Failed, Unmet
from ._testbed import Board, Database, Testbed

__all__ = ["BadInput", "Board", "Database", "Error", "Failed", "Testbed", "Unmet"]
