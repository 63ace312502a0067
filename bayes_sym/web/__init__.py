"""The local page of `bayes-sym serve`.

`server`, `application`, `guard` and `pool` run in the server's process. The functions in `jobs` run in its workers.
"""
