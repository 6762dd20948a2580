"""The project's YAML scenarios, as tests."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from ._session import SESSION


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        scenario = self.config.stash[SESSION].scenarios[self.path.resolve()]
        item = Scenario.from_parent(self, name=scenario["name"] or self.path.stem)
        item.extra_keyword_matches.update(scenario["tags"])
        item.add_marker("shakedown")
        yield item


class Scenario(pytest.Item):
    def describe(self) -> dict[str, object]:
        return {"scenario": self.path}

    def runtest(self) -> None:
        self.config.stash[SESSION].ask({"run": self.describe()})

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
