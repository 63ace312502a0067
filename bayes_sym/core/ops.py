"""The operators of the expression tree.

Code refers to a member through this module (`ops.ADD`): on Python 3.11, `Op.ADD` is four times slower to look up.
"""

from enum import StrEnum


class Op(StrEnum):
    """The kind of an `Expr` node. The comment on a member gives the fields that the node uses."""

    # Atoms
    NUMBER = "num"  # the rational p/q, never negative; name = the decimal as typed
    SYMBOL = "sym"  # name = `theta`, `n_c`, `hat_theta`
    CONSTANT = "const"  # name = pi, e or inf
    INDEX = "index"  # the sequence element x_i: name, args = the indices
    MEAN = "mean"  # (x_1 + ... + x_n)/n: name, args = (n,)

    # Arithmetic
    ADD = "add"  # two or more terms; a - b is ADD(a, NEG(b))
    MUL = "mul"  # two or more scalar factors
    NEG = "neg"
    DIV = "div"
    POW = "pow"  # a negative base needs an integer exponent

    # Functions
    CALL = "call"  # name = a function of the registry
    APPLY = "apply"  # name = an arbitrary function, as in f(x)
    BAR = "bar"  # name = a separator other than a comma, between the arguments of APPLY

    # Operators that take a variable
    SUM = "sum"  # args = (body, variable, low, high); integer bounds; empty if high < low
    PRODUCT = "prod"  # as SUM
    INTEGRAL = "integral"  # args = (body, variable, low, high)
    LIMIT = "limit"  # args = (body, variable, point); name = "+" or "-" for one side
    DERIVATIVE = "derivative"  # args = (body, variable); the variable stays free
    ARGMAX = "argmax"  # args = (body, variable or TUPLE); assumptions on the variable give its range
    ARGMIN = "argmin"  # as ARGMAX
    BETWEEN = "between"  # the evaluation bar of an antiderivative

    # Matrices. A vector is a matrix with one column, and a scalar one of shape (1, 1)
    MATMUL = "matmul"  # two or more factors, in order; a scalar factor commutes
    TRANSPOSE = "transpose"
    INVERSE = "inverse"
    TRACE = "trace"
    DETERMINANT = "det"
    NORM = "norm"  # the square root of the sum of the squared entries
    IDENTITY = "eye"  # args = (size,)
    FILLED = "full"  # args = (value of every entry, row count, column count)
    BLOCKS = "blocks"  # args = the entries or blocks, by rows; p = their number in a row
    ENTRY = "entry"  # args = (vector, index) or (matrix, row index, column index), counted from 1
    DIAGONAL = "diag"  # the diagonal matrix of a vector
    ELEMENTWISE = "elementwise"  # name = "*", "/", "^" or a function of the registry
    GRADIENT = "grad"  # args = (body, variable); shaped as the variable, or the Jacobian of a vector body
    GAUSSIAN = "gaussian"  # the normal density; args = (point, mean, covariance)
    GAUSSIAN_KL = "gaussian_kl"  # the divergence of two normal distributions; args = their means and covariances
    SHAPE = "shape"  # an assumption; args = (name, row count, column count)
    PROPERTY = "property"  # an assumption; args = (matrix,); name = "symmetric", "positive definite", ...

    # Compound values
    TUPLE = "tuple"
    INTERVAL = "interval"  # args = (low, high); name = the brackets, such as "[)"
    DISTRIBUTION = "distribution"  # name = the family; args = its parameters, in the family's own order

    # Events, inside the arguments of P(...)
    UNION = "union"  # without arguments, the empty event
    INTERSECTION = "intersection"  # without arguments, the sample space
    COMPLEMENT = "complement"
    INDEXED_UNION = "bigcup"  # as SUM
    INDEXED_INTERSECTION = "bigcap"  # as SUM

    # Relations: args = (left, right)
    EQ = "="
    NE = "!="
    LT = "<"
    LE = "<="
    GT = ">"
    GE = ">="
    APPROX = "approx"
    PROPTO = "propto"  # equal up to a constant factor
    PLUS_CONST = "plusconst"  # equal up to an added constant
    DISTRIBUTED_AS = "~"  # args = (variable, DISTRIBUTION, *conditions)

    # Assumptions
    AND = "and"
    REAL = "real"  # args = (symbol or element,)
    INTEGER = "integer"  # as REAL
    RANDOM = "random"  # as REAL
    VARIABLE = "variable"  # as REAL; "as a function of"
    FUNCTION = "function"  # name = a name that is declared to be a function
    DECLARED = "declared"  # as REAL; name = a `core.probability.declarations.Role`, such as event or density
    INDEPENDENT = "independent"  # args = (TUPLE of conditions, *TUPLEs of variables); name = "iid" or empty
    FORALL = "forall"  # args = (assumption, TUPLE of variables, *restrictions)

    # Placeholders that the parser leaves
    UNSTATED = "unstated"  # a bound that the formula omits
    DOTS = "dots"  # an ellipsis


NUMBER = Op.NUMBER
SYMBOL = Op.SYMBOL
CONSTANT = Op.CONSTANT
INDEX = Op.INDEX
MEAN = Op.MEAN
ADD = Op.ADD
MUL = Op.MUL
NEG = Op.NEG
DIV = Op.DIV
POW = Op.POW
CALL = Op.CALL
APPLY = Op.APPLY
BAR = Op.BAR
SUM = Op.SUM
PRODUCT = Op.PRODUCT
INTEGRAL = Op.INTEGRAL
LIMIT = Op.LIMIT
DERIVATIVE = Op.DERIVATIVE
ARGMAX = Op.ARGMAX
ARGMIN = Op.ARGMIN
BETWEEN = Op.BETWEEN
MATMUL = Op.MATMUL
TRANSPOSE = Op.TRANSPOSE
INVERSE = Op.INVERSE
TRACE = Op.TRACE
DETERMINANT = Op.DETERMINANT
NORM = Op.NORM
IDENTITY = Op.IDENTITY
FILLED = Op.FILLED
BLOCKS = Op.BLOCKS
ENTRY = Op.ENTRY
DIAGONAL = Op.DIAGONAL
ELEMENTWISE = Op.ELEMENTWISE
GRADIENT = Op.GRADIENT
GAUSSIAN = Op.GAUSSIAN
GAUSSIAN_KL = Op.GAUSSIAN_KL
SHAPE = Op.SHAPE
PROPERTY = Op.PROPERTY
TUPLE = Op.TUPLE
INTERVAL = Op.INTERVAL
DISTRIBUTION = Op.DISTRIBUTION
UNION = Op.UNION
INTERSECTION = Op.INTERSECTION
COMPLEMENT = Op.COMPLEMENT
INDEXED_UNION = Op.INDEXED_UNION
INDEXED_INTERSECTION = Op.INDEXED_INTERSECTION
EQ = Op.EQ
NE = Op.NE
LT = Op.LT
LE = Op.LE
GT = Op.GT
GE = Op.GE
APPROX = Op.APPROX
PROPTO = Op.PROPTO
PLUS_CONST = Op.PLUS_CONST
DISTRIBUTED_AS = Op.DISTRIBUTED_AS
AND = Op.AND
REAL = Op.REAL
INTEGER = Op.INTEGER
RANDOM = Op.RANDOM
VARIABLE = Op.VARIABLE
FUNCTION = Op.FUNCTION
DECLARED = Op.DECLARED
INDEPENDENT = Op.INDEPENDENT
FORALL = Op.FORALL
UNSTATED = Op.UNSTATED
DOTS = Op.DOTS
