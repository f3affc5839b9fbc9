"""Where a tune stands, as plain data. The fields are keys of the JSON that users read."""

from msgspec import Struct

from arbiter.config.tables.tune import UpdateRule


class ParameterReport(Struct, frozen=True):
    name: str
    type: str
    start: float
    min: float
    max: float
    c_end: float
    r_end: float
    value: int | float  # This is the value to give the engine.
    exact: float  # This is the value before an int is rounded.
    course: tuple[float, ...]  # There is a value for each of the report's `course_games`.


class TuneReport(Struct, frozen=True, kw_only=True):
    rule: UpdateRule
    iterations: int  # The values hold the results of this many.
    planned_iterations: int
    course_games: tuple[int, ...]
    parameters: tuple[ParameterReport, ...]

    @property
    def values(self) -> dict[str, int | float]:
        return {each.name: each.value for each in self.parameters}
