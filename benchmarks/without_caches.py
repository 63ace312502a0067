"""`bayes_sym.check` as a batch command that keeps nothing from one answer to the next."""

import inspect
import sys
from functools import _lru_cache_wrapper, cache

from measurement import TIMEOUT, Case, serve_batch

from bayes_sym import InputError, check
from bayes_sym.grading.answer.kinds import scalar
from bayes_sym.parsing import lexer
from bayes_sym.runtime.garbage_collection import reduce_gc_frequency

_TOKEN_CACHE = lexer._create_tokens  # holds single tokens, not answers


@cache
def _find_input_caches(module_count: int) -> list[_lru_cache_wrapper]:
    """Return every `lru_cache` of bayes_sym that depends on the input. A new `module_count` repeats the search.

    A cache whose arguments are all integers is a table of constants.
    """
    caches = set().union(*(_find_module_caches(name) for name in sys.modules if name.startswith("bayes_sym")))
    return [cache for cache in caches if cache is not _TOKEN_CACHE and _takes_input(cache)]


@cache
def _find_module_caches(name: str) -> set[_lru_cache_wrapper]:
    return {value for value in vars(sys.modules[name]).values() if type(value) is _lru_cache_wrapper}


@cache
def _takes_input(function: _lru_cache_wrapper) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(parameter.annotation not in (int, bool, "int", "bool") for parameter in parameters)


def mark_answer(case: Case) -> str:
    for input_cache in _find_input_caches(len(sys.modules)):
        input_cache.cache_clear()
    scalar._DECIDED_PAIRS.clear()
    try:
        return check(case["reference"], case["answer"], case["assume"], timeout=TIMEOUT).as_json()["mark"]
    except InputError:
        return "undecided"


if __name__ == "__main__":
    reduce_gc_frequency()  # as the command does
    serve_batch(mark_answer)
