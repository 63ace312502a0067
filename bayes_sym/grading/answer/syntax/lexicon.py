"""The classes of words: those that leave a value unchanged, and those that may compute with it or retract it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from bayes_sym.core.names import GREEK

_GRAMMAR = """
a an the my our your their its his her this that these those it it's that's there there's here i we us me you i'd we'd
we'll you'd i've we've is are was were be been being am has have had do does did will would should must can shall and
also now then still again so hence thus therefore finally overall of to as at in on by with from for into out up which
what using via under per about approximately approx roughly around nearly exactly just simply only indeed clearly
respectively both each all same i.e e.g namely worth please thanks qed done ok yes well very quite fairly much between
somewhere every another extra further additional im sorry attached certain he she they he's she's they're who whom
whose him them really enough even
"""
_VERBS = """
equal become get got give gave given yield obtain find found follow come came simplify simplifies simplified reduce
evaluate lead end left arrive distributed compute calculate conclude see show shown say said think believe know use
need require expect predict solve derive estimate return print report round work turn make made take took occur attain
lie run ran go goes fall range match agree check confirm verify verified hold mean meant choose chose pick wait update
recognise recognize getting leave produce imply implies remain stay want put set rise drop increase decrease cancel
vanish repeat recurring grow accept keep select collapse combine apply converge tend bid contain assign pay cost spend
win reach hit measure settle stabilise stabilize jump move shrink change maximise maximize minimise minimize normalise
normalize simulate sample draw observe favour favor support suggest last
"""
_QUANTITIES = """
answer ans result res solution sol value val output estimator est probability probabilities prob pr chance odds risk
proportion percent fraction share prevalence frequency ratio factor bayes bayes' bayes's bayesian likelihood lik loglik
ll evidence posterior post prior predictive pred marginal conditional joint density pdf pmf cdf distribution dist
kernel function expression formula equation form constant const normaliser normalizer term parameter param
hyperparameter coefficient slope intercept line weight mean average avg expectation ev median mode map mle ml variance
var sd std stdev se deviation dev error mse covariance cov correlation corr precision moment quantile percentile shape
rate scale location degree freedom df statistic score derivative gradient hessian information info fisher jeffreys
jeffreys' entropy divergence kl bic aic dic waic loss utility cost profit payoff gain return price decision action rule
threshold cutoff boundary region interval ci hpd hdi credible confidence level endpoint lower low upper high maximum
max minimum min number count size total sum time lifetime life half-life duration length width height distance age
amount way outcome combination trial success failure observation data point model hypothesis test p-value acceptance
forecast prediction support condition root vector matrix state sensitivity specificity shrinkage people children men
women unit hat bar integral area numerator denominator belief quartile limit tie product event coin bf lr family argmax
argmin sheet hypotheses base ess rmse mmse elbo hpdi cri mcse ppv npv
"""
_ATTRIBUTES = """
final new next first second exact approximate numerical analytic closed correct right desired standard effective
optimal unique global local unbiased sufficient minimal conjugate proper improper flat uniform informative
noninformative weak moderate strong substantial decisive small large central equal-tailed symmetric integrable
stationary long-run true positive posteriori full empirical plug-in pooled combined critical rejection usual previous
earlier normal gaussian binomial bernoulli poisson geometric pareto dirichlet student laplace monte carlo mc mcmc gibbs
different wrong incorrect tall long old wide deep heavy apart possible distinct independent additive multiplicative
two-sided one-sided survival tail sure confident likely reasonable
"""
_METHODS = """
theorem law definition conjugacy symmetry independence linearity integration substitution simulation approximation
calculation computation algebra calculator table tree method lecture note class slide book textbook hint python numpy
scipy excel console code part problem question exercise step case sense decimal place digit figure significant sf dp
parametrisation parametrization parameterisation parameterization notation convention
"""
_NEUTRAL_WORDS = frozenset(f"{_GRAMMAR} {_VERBS} {_QUANTITIES} {_ATTRIBUTES} {_METHODS}".split()).union(GREEK)
# Phrases that are neutral although one of their words is not.
_NEUTRAL_PHRASES = (
    r"\b(?:log[- ](?=odds|bayes|prob|ratio|loss|score|lik|post|prior|marginal|evidence|density|pred)"
    r"|best (?=estimat|pred|action|decision)"
    r"|values? of\b|most (?:likely|probable)|highest (?=post|dens)|least[- ]squares"
    r"|see (?:working )?(?:above|below)|\w+'s (?=rule|law|theorem|prior|formula|method)|(?:rule|law|method) of \w+"
    r"|(?:squared|absolute|quadratic)[- ](?=error|loss)|false[- ](?:positive|negative|alarm)s?|zero[- ]one"
    r"|reject\b(?! that)"
    r"|too(?= [.!,]|$)|absolute scale"
    r"|(?:one|two)-[a-z]+ed|negative[- ](?=test|result|predictive|binomial)|(?:small|few|low)est"
    r"|(?<!to the )power|(?<=^the )bound|false (?!that)(?=[a-z]+ [a-z])|(?:cram[eé]r|rao|cr)\S* (?:lower )?bound"
    r"|best guess|(?<=chi-)squared?|(?<=\br-)squared|far (?=\w+er |more|less|from|below|above)|(?<=by )counting"
    r"|not? (?=significant|evidence|enough to"
    r"|conclusive|integra|normali[sz]able|proper)|half-li(?:fe"
    r"|ves)|down (?=to)|(?<=read )off"
    r"|(?<=^the )(?:\w+ ){1,2}bound|log(?= units)"
    r"|(?<=[a-z] )actually (?=[a-z])(?!it|the)"
    r"|over (?=the (?:next|last|first|whole|coming|following|course)|an? (?:day|week|month|year|period)|time)"
    r"|(?<=to )flip|flip (?=it|the coin)|(?<=coin )flips?"
    r"|more (?=[a-z]+s\b)(?!.* than)|under (?=(?:the|an?|this|model|h\w?|m\w?) ))"
)
_SUFFIXES = ("s", "es", "d", "ed", "ing", "ly", "hat", "bar")
_INNER_EQUALS = r"=(?=[^(){}]*[)}])|\b(?:where|if)\b[^=,]*="  # in brackets or in a condition, it follows no label
_KEY_LABEL = r"(?:^|(?<!\\),)[^=,:~∝]*(?:[=:~∝]|\\sim|\\propto)"
_ARITHMETIC_START = r"[-(]*(?:\d(?!\d\\?%)|\\[dt]?frac\{\d|\\(?:sum|binom|sqrt|exp)|e\^)"
_WORD = r"[^\W\d_\u0370-\u03ff]+(?:['’-][A-Za-z]+)*|\d+"  # without Greek letters, which are symbols

# These are refused even where the grammar allows an unknown word.
_OPERATIONS = """
log logarithm logit probit exponential exponent exp sine cosine tangent square cube root power factorial inverse invert
reciprocal complement opposite negative negation negate absolute floor ceiling multiple half halve double triple twice
thrice quadruple tenfold plus minus times divide multiply multiplied subtract add flip flipped reverse rescale scaled
shift
"""
_COMPARISONS = """
less more greater smaller larger higher fewer least most best worst above below over under exceed beyond than short off
away within besides unlike differ other percentage outside upside dozen surpass hundredth thousandth mille hundred
thousand million billion
"""
_NUMERALS = "one two three four five six seven eight nine ten third quarter fourth fifth sixth tenth"
_RETRACTIONS = """
false mistake mistaken typo kidding joke scratch crossed ruled exclude unnormalised unnormalized ignore disregard
actually instead too disagree falsch faux falso oops suppose far counting forgot stuck bound overestimate underestimate
however yet hardly never nicht pas niet inte ikke nie non
"""
OPERATIONS = frozenset(_OPERATIONS.split())
RETRACTIONS = frozenset(_RETRACTIONS.split())
NUMERALS = frozenset(_NUMERALS.split())
MODIFIERS = OPERATIONS.union(RETRACTIONS, NUMERALS, _COMPARISONS.split())
FUNCTION_WORDS = frozenset(_GRAMMAR.split())


def split_words(text: str) -> list[str]:
    """Return the lowercase words of `text`, without LaTeX commands, subscripts, acronyms and function arguments."""
    text = re.sub(r"\\[A-Za-z]+|(?<=[\w}])(?:\(.*\)|\[.*\])|_\{.*?\}|_\w+|\b[A-Z]{2,4}(?![A-Za-z])", " ", text)
    return re.findall(_WORD, text.lower().replace("’", "'"))


def remove_neutral_phrases(words: Sequence[str]) -> list[str]:
    return re.sub(_NEUTRAL_PHRASES, "", " ".join(words)).split()


def find_unknown_word(words: Sequence[str], reference: str) -> str:
    """Return the first of `words` that is neither neutral nor in a label of `reference`, or an empty string."""
    key_words = list_label_words(reference)
    for word in remove_neutral_phrases(words):
        if not all(is_neutral(part) or part in key_words for part in word.split("-")) and not is_neutral(word):
            return word
    return ""


def find_listed_word(words: Sequence[str], word_class: frozenset[str], reference: str = "") -> str:
    """Return the first of `words` that is in `word_class` and not in a label of `reference`, or an empty string."""
    parts = (part for word in remove_neutral_phrases(words) for part in word.split("-"))
    key_words = list_label_words(reference)
    return next((part for part in parts if _has_stem(part, word_class) and part not in key_words), "")


def is_neutral(word: str) -> bool:
    is_symbol = not any(map(str.isalpha, word)) or (word.isascii() and sum(map(str.isalpha, word)) == 1)
    return is_symbol or _has_stem(word, _NEUTRAL_WORDS)


def list_label_words(reference: str) -> list[str]:
    labels = (
        label
        for label in re.findall(_KEY_LABEL, re.sub(_INNER_EQUALS, " ", reference))
        if not re.match(_ARITHMETIC_START, label)
    )
    return re.findall("[a-z]+", " ".join(labels).lower())


def _has_stem(word: str, word_class: frozenset[str]) -> bool:
    stems = {word.removesuffix(suffix) for suffix in _SUFFIXES} | {re.sub("ing$", "e", word)}
    return word in word_class or not word_class.isdisjoint(stem for stem in stems if len(stem) > 2)
