"""The context of the report templates: laid-out results, grouped by topic, and the lemmas that they use."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bayes_sym import kernel
from bayes_sym.reports.abbreviation import abbreviate_steps
from bayes_sym.reports.chains import Link, build_chains
from bayes_sym.reports.dependency_graph import build_graph
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification.writeup import Plot, Writeup


class Figure(NamedTuple):
    path: str  # relative to the report, without a suffix
    plot: Plot


class Result(NamedTuple):
    writeup: Writeup
    number: int
    name: str  # the id as a slug, for a file name or a label
    statement: list[list[Link]]
    proof: list[list[Link]]
    figures: list[Figure]
    notation: list[list[Link]]


class Lemma(NamedTuple):
    name: str
    title: str
    statement: str


class Contents:
    def __init__(self, writeups: Sequence[Writeup], figure_directory: str = "figures") -> None:
        by_topic: dict[str, list[Writeup]] = {}
        for writeup in writeups:
            by_topic.setdefault(writeup.topic, []).append(writeup)
        numbers = iter(range(1, len(writeups) + 1))
        self.topics = {
            topic: [_build_result(writeup, next(numbers), figure_directory) for writeup in members]
            for topic, members in by_topic.items()
        }
        self.results = [result for members in self.topics.values() for result in members]
        self.by_id = {result.writeup.id: result for result in self.results}
        self.figures = [figure for result in self.results for figure in result.figures]
        self.verdicts: Counter[str] = Counter(writeup.verdict for writeup in writeups)
        self.unexpected = [result for result in self.results if not result.writeup.as_expected]
        self.graph = build_graph({result.writeup.id: result.writeup.uses for result in self.results})
        used_keys = {key for writeup in writeups for key in writeup.lemmas}
        self.lemmas = {
            key: Lemma(slugify(key), lemma.title, lemma.statement)
            for key, lemma in kernel.LEMMAS.items()
            if key in used_keys
        }
        for name, count in Counter(result.name.lower() for result in self.results).items():
            if count > 1:
                raise InputError(f"{count} derivations would share the page {name}; give them different ids")


def slugify(text: str) -> str:
    return re.sub("[^A-Za-z0-9]+", "-", text).strip("-")[:100] or "result"


def _build_result(writeup: Writeup, number: int, figure_directory: str) -> Result:
    name = slugify(writeup.id)
    statement = build_chains(writeup.conclusions, across_reasons=False)
    notation = [chain for step in writeup.notation for chain in build_chains([step])]
    steps = abbreviate_steps(
        [step for step in writeup.steps if step not in writeup.notation], (*writeup.notation, *writeup.conclusions)
    )
    figures = [Figure(f"{figure_directory}/{name}_{index}", plot) for index, plot in enumerate(writeup.plots, 1)]
    return Result(writeup, number, name, statement, build_chains(steps), figures, notation)
