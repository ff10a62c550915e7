from dataclasses import dataclass


@dataclass(frozen=True)
class Bar:
    """One row of `{% bar_list %}`."""

    label: str
    value: float
    url: str = ""
    note: str = ""  # a second, quieter figure
    text: str = ""  # shown instead of the value as a count
