"""The public names of `bayes_sym`, each with the module that defines it."""

_NAMES = {
    "runtime.errors": ("InputError", "Unreadable"),
    "parsing": ("read",),
    "printing": ("to_latex", "to_text"),
    "verification": ("prove",),
    "inference": (
        *("derive", "bayes_table", "least_risk", "bayes_optimal", "naive_bayes", "m_estimate"),
        *("code_lengths", "description_lengths"),
    ),
    "authoring": ("Derivation", "assert_identity", "derivation", "verify"),
    "grading": ("check",),
    "grading.lms.gradescope": ("gradescope",),
    "reports.course.pipeline": ("grade",),
    "documents": ("audit",),
    "reports.derivation_report": ("report", "write_report"),
    "web.server": ("serve",),
}

PUBLIC_NAME_MODULES = {name: module for module, names in _NAMES.items() for name in names}
