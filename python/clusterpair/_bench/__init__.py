"""What `python -m clusterpair bench` measures and reports with."""


class BenchmarkError(Exception):
    """A reason, meant for the user, why a measurement cannot be made or trusted."""
