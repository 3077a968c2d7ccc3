"""Times that always rise, from timestamps that may be missing, repeated or start again."""

from dataclasses import dataclass

LEAST_STEP = 0.001


@dataclass(slots=True)
class Clock:
    """Gives each picture of one file its seconds since the first."""

    step: float
    """The usual time between pictures."""
    origin: float | None
    """The timestamp that means 0. With None, timestamps are ignored and pictures are `step` apart."""
    latest: float | None = None

    def tick(self, stamp: float | None) -> float:
        """The time of the next picture."""
        expected = 0.0 if self.latest is None else self.latest + self.step
        if stamp is None or self.origin is None:
            time = expected
        else:
            time = stamp - self.origin
            if self.latest is not None and time <= self.latest:
                if self.latest - time > 3 * self.step:  # the recorder's clock was set back
                    self.origin, time = stamp - expected, expected
                else:
                    time = self.latest + min(LEAST_STEP, self.step)
        self.latest = time
        return time
