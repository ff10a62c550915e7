"""Cleaning and cutting without the database."""

from dataclasses import dataclass
from io import BytesIO

import polars as pl

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.requests import parse_logs
from weblogmine.engine.logs.settings import CleaningSettings
from weblogmine.engine.sessions.cut import asset_loads, cut_days
from weblogmine.engine.sessions.days import days_of
from weblogmine.engine.sessions.settings import SessionSettings
from weblogmine.engine.sessions.survey import Guesses, guess, survey_days


def parse(lines, server_format="", **settings):
    """A log's summary and its requests."""
    pieces = []
    stream = BytesIO("".join(lines).encode())
    cleaning = CleaningSettings(**settings)
    found = parse_logs([(0, stream)], cleaning, server_format=server_format, save=lambda _, piece: pieces.append(piece))
    if isinstance(summary := found[0], InputError):
        raise summary
    return summary, pl.concat(pieces) if pieces else pl.DataFrame()


@dataclass
class Outcome:
    guesses: Guesses
    days: dict

    @property
    def people(self):
        return pl.concat(day.people for day in self.days.values())

    @property
    def sessions(self):
        return self.people["pages"].to_list()

    @property
    def reasons(self):
        return pl.concat(day.excluded for day in self.days.values())["reason"].to_list()


def cut(*files, cleaning=None, **settings):
    """Each file is a list of lines. Settings that are not given are guessed."""
    requests = pl.concat(
        parse(lines, **(cleaning or {}))[1].with_columns(file=pl.lit(number, pl.Int32))
        for number, lines in enumerate(files)
    )
    days = days_of(requests["time"], "UTC").unique().sort().to_list()
    guesses = guess(survey_days(requests, days, "UTC").values())
    guessed = {name: value for name, value in vars(guesses).items() if name != "host_views"}
    earlier = asset_loads(requests.lazy()).collect().clear()
    return Outcome(guesses, cut_days(requests, earlier, days, SessionSettings(**guessed | settings)))
