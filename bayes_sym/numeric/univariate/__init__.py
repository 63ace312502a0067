"""Tools for functions of one variable: grids, breakpoints, rational forms and root finding."""
